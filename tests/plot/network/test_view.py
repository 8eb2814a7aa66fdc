from html.parser import HTMLParser

import networkx as nx

from genepen_lib.plot.network.view import network_view


def tags_of(html):
    parser, tags = HTMLParser(), []
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.feed(html)
    return tags


def test_the_view_is_one_sandboxed_frame_in_which_names_stay_text():
    hostile = '"><script>alert(1)</script>'
    graph = nx.Graph([(hostile, "B")])
    graph.add_node("B", log_fold_change=-1.234, frequency=0.42, link=True)
    _, (tag, frame) = tags_of(network_view({hostile: graph, "Empty": nx.Graph()}))
    assert (tag, frame["sandbox"]) == ("iframe", "allow-scripts")

    inner = tags_of(frame["srcdoc"])
    assert [tag for tag, _ in inner].count("script") == 1
    assert not any("src" in attributes or "href" in attributes for _, attributes in inner)
    details = {a["data-name"]: a["data-details"] for _, a in inner if "data-name" in a}
    assert set(details) == {hostile, "B"}
    assert all(text in details["B"] for text in ("-1.23", "42%", "link"))

import networkx as nx
import pytest

from genepen_lib import InputError, read_network
from genepen_lib.data.io import files

LINKS = "protein1 protein2 fusion combined_score\n" + "".join(
    f"9606.ENSP{a} 9606.ENSP{b} 0 {score}\n9606.ENSP{b} 9606.ENSP{a} 0 {score}\n"
    for a, b, score in [(1, 2, 900), (2, 3, 400), (1, 3, 399)]
)
INFO = "#string_protein_id\tpreferred_name\n9606.ENSP1\tA\n9606.ENSP2\tB\n9606.ENSP3\tC\n"


def edges_of(network):
    return {"".join(sorted((a, b))): w for a, b, w in network.to_networkx().edges(data="weight")}


def test_repeats_and_loops(write):
    assert edges_of(read_network(write("n.txt", "A B 900\nB A 900\nA A 999\n"))) == {"AB": 1}


@pytest.mark.parametrize(
    "text",
    [
        "A\tB\t0.5\nB\tC\t1\n",
        "x,y,weight\nA,B,0.5\nB,C,1\n",
        "Our network\n\nscore;target;source\r\n0,5;A;B\r\n;;\r\n1;B;C\r\n",
        '"","from","to","weight"\n"1","A","B",0.5\n"2","B","C",1\n',
        '"from" "to" "weight"\n"1" "A" "B" 0.5\n"2" "B" "C" 1\n',
        "#node1\tnode2\tnode1_id\tcombined_score\nA\tB\t9606.X\t0.5\nB\tC\t9606.Y\t1\n",
        "a, b, confidence\nA , B, 0.5\nB, C , 1\n",
    ],
)
def test_forms_of_an_edge_table(write, text):
    assert edges_of(read_network(write("n.txt", text))) == {"AB": 0.5, "BC": 1}


@pytest.mark.parametrize("rows", ["NA nan\nnan 007", "1 2\n3 4", "gene1 gene7\ngene3 gene4"])
def test_the_first_edge_is_no_header(write, rows):
    assert read_network(write("n.txt", rows)).n_edges == 2
    assert set(read_network(write("n.txt", "from to\n" + rows)).genes) == set(rows.split())


def test_options_of_an_edge_table(write):
    path = write("n.csv", "paper,p,q,score\n7,A,B,2\n8,B,C,4\n")
    ends = ["p", "q"]
    assert edges_of(read_network(path, columns=ends, min_score=3)) == {"BC": 1}
    assert edges_of(read_network(path, columns=ends, weight=False)) == {"AB": 1, "BC": 1}
    assert edges_of(read_network(path, columns=ends, weight="paper")) == {"AB": 7 / 8, "BC": 1}


def test_the_result_does_not_depend_on_the_pieces(monkeypatch, write):
    path = write("n.tsv", "".join(f"G{n % 17}\tG{n % 23}\t{n + 1}\n" for n in range(300)))
    whole = read_network(path)
    monkeypatch.setattr(files, "FIRST_CHUNK_BYTES", 50)
    monkeypatch.setattr(files, "CHUNK_BYTES", 100)
    pieces = read_network(path)
    assert pieces.genes.equals(whole.genes)
    assert (pieces.adjacency != whole.adjacency).nnz == 0


def test_damaged_names_join_no_genes(write):
    network = read_network(write("n.tsv", "A\t1-Mar\nB\t1-Mar\nA\tC\n"))
    assert edges_of(network) == {"AC": 1}
    assert "'1-Mar'" in network.notes[0]


def test_string_links(write):
    path = write("9606.protein.links.v12.0.txt", LINKS)
    assert read_network(path).genes[0] == "9606.ENSP1"
    write("9606.protein.info.v12.0.txt", INFO)
    assert edges_of(read_network(path)) == {"AB": 0.9, "BC": 0.4}
    assert edges_of(read_network(path, min_score=0.7)) == {"AB": 0.9}
    assert read_network(path, min_score=0).n_edges == 3
    with pytest.raises(InputError, match="does not name the proteins"):
        read_network(path, info=write("mouse.txt", INFO.replace("9606", "10090")))
    with pytest.raises(InputError, match=r"gives no edges.*at least 950"):
        read_network(path, min_score=950)


def test_biogrid(write):
    both = "{0} Interactor A\t{0} Interactor B".format
    rows = [
        f"#ID\t{both('Official Symbol')}\tExperimental System Type\t{both('Organism ID')}\tScore",
        "1\tA\tB\tphysical\t9606\t9606\t-",
        "2\tB\tA\tphysical\t9606\t9606\t7",
        "3\tA\tA\tphysical\t9606\t9606\t-",
        "4\tA\tC\tgenetic\t9606\t9606\t-",
        "5\tA\tD\tphysical\t9606\t10090\t-",
        '6\tE\tF\tphysical\t10090\t10090\t"5',
        "7\tA\t-\tphysical\t9606\t9606\t-",
    ]
    path = write("b.txt", "\n".join(rows))
    assert edges_of(read_network(path)) == {"AB": 1}
    assert edges_of(read_network(path, organism=10090)) == {"EF": 1}
    with pytest.raises(InputError, match="'10090', '9606'"):
        read_network(path, organism=7227)


def test_sif(write):
    network = read_network(write("n.sif", "A\tpp\tB\tC D\nE\n"))
    assert network.degrees.to_dict() == {"A": 2, "B": 1, "C D": 1, "E": 0}


def test_graphml_with_numbered_nodes(tmp_path):
    graph = nx.MultiDiGraph([("n0", "n1", {"weight": 0.5}), ("n1", "n0", {"weight": 0.2})])
    nx.set_node_attributes(graph, {"n0": "A", "n1": "B"}, "name")
    nx.write_graphml(graph, tmp_path / "n.graphml")
    assert edges_of(read_network(tmp_path / "n.graphml")) == {"AB": 0.5}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("n.tsv", "A\tB\t1\nB\tC\t-1\n", "B – C has weight -1"),
        ("n.tsv", "A\tB\t1\nB\tC\thigh\n", "line 2, column 3"),
        ("n.tsv", "gene1\tgene2\n", "no edges"),
        ("n.txt", "A pp B\nB pp C\nC pp D\n", "looks like SIF"),
        ("n.csv", ",A,B\nA,0,1\nB,1,0\n", "adjacency matrix"),
        ("n.sif", "A pp B\nB C\n", "line 2"),
        ("n.graphml", "<graphml>", "not valid GraphML"),
    ],
)
def test_faults(write, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read_network(write(name, content))


@pytest.mark.parametrize(
    ("text", "ends", "weights"),
    [
        ("GENE1 GENE2 0.9\nGENE2 GENE3 0.5", "GENE1 GENE2 GENE3", [0.9, 0.5]),
        ("GENE1 GENE2\nGENE2 GENE3", "GENE1 GENE2 GENE3", [1, 1]),
        ("GENE0 GENE1\nGENE1 GENE2", "GENE0 GENE1 GENE2", [1, 1]),
        ("a b weight\nGENE1 GENE2 0.9\nGENE2 GENE3 0.5", "GENE1 GENE2 GENE3", [0.9, 0.5]),
        ("gene1 gene2\ngene3 gene4\ngene4 gene5", "gene3 gene4 gene5", [1, 1]),
        ("0,1,2\nA,B,0.9\nB,C,0.5", "A B C", [0.9, 0.5]),
        (",V1,V2,V3\n1,A,B,0.9\n2,B,C,0.5", "A B C", [0.9, 0.5]),
        ("id,left,right,value\n1,A,B,0.9\n2,B,C,0.5", "A B C", [0.9, 0.5]),
        ("gene1,gene2,combined_score\n1.0,2,900\n2.0,3,450", "1 2 3", [1, 0.5]),
    ],
)
def test_headings_row_numbers_and_genes_are_told_apart(write, text, ends, weights):
    network = read_network(write("edges.txt", text))
    assert network.genes.tolist() == ends.split()
    assert (network.n_edges, network.adjacency.diagonal(1).tolist()) == (2, weights)


def test_weights_in_braces_are_not_dropped(write):
    with pytest.raises(InputError, match="write_weighted_edgelist"):
        read_network(write("edges.txt", "A B {'weight': 0.5}\nB C {'weight': 0.2}\n"))

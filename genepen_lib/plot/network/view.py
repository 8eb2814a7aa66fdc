"""An interactive view of subnetworks that needs no network connection and no widget."""

from collections.abc import Mapping
from html import escape
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd
from jinja2 import Environment, FileSystemLoader
from matplotlib.colors import to_hex

from ...studies.gene_tables import as_graph
from ...studies.selections import by_name
from ...wording import EFFECT_LABELS
from . import drawing as gene_drawing
from .drawing import FOLD_CHANGE_COLOURS, colour_limit, draw_genes, effect_of
from .figure import describe_connectivity

HEIGHT = 600  # Of the frame, in pixels
DETAILS = {
    "class": "Marks {}",
    **{name: label + ": {:+.3g}" for name, label in EFFECT_LABELS.items()},
    "fdr": "FDR: {:.2g}",
    "standardised_weight": "Weight per SD: {:+.3g}",
    "frequency": "Selected in {:.0%} of subsamples",
    "degree": "Partners in the whole network: {:.0f}",
}


def network_view(graphs: Any) -> str:
    """HTML for a frame with a tab per titled graph: hover for details, zoom, pan and search.

    ``graphs`` may also be one graph, signature or fitted model, or hold such.
    Show it with ``IPython.display.HTML`` or ``Report.html``. The frame is sandboxed, so its
    script cannot reach the page around it.
    """
    graphs = {title: as_graph(graph) for title, graph in by_name(graphs).items()}
    limit = colour_limit(graphs.values())
    panels = [_panel(title, graph, limit) for title, graph in graphs.items()]
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    environment = Environment(loader=loader, autoescape=True, trim_blocks=True)
    nodes = [values for graph in graphs.values() for _, values in graph.nodes(data=True)]
    key = {
        "quantity": EFFECT_LABELS[effect_of(graphs.values())],
        "limit": limit,
        "colours": [*map(to_hex, FOLD_CHANGE_COLOURS(np.linspace(0, 1, 5)))],
        "marks": {name for values in nodes for name, value in values.items() if value},
    }
    template = environment.get_template("network_view.html")
    page = template.render(panels=panels, key=key, look=gene_drawing)
    return (
        f'<div><iframe sandbox="allow-scripts" title="Interactive subnetwork" '
        f'style="width:100%;height:{HEIGHT}px;border:1px solid #d5d9de;border-radius:6px" '
        f'srcdoc="{escape(page)}"></iframe></div>'
    )


def _panel(title: str, graph: nx.Graph, limit: float) -> dict[str, Any]:
    width = round(max(480, 78 * len(graph) ** 0.5))  # About as wide as the frame, for its height
    drawing = draw_genes(graph, width, limit)
    genes = drawing.genes.assign(name=drawing.genes.index.astype(str))
    genes[["x", "y"]] = np.round(drawing.layout.centres, 1)
    genes[["width", "height"]] = np.round(drawing.layout.sizes, 1)
    genes["details"] = [_details(graph.nodes[gene]) for gene in genes.index]
    return {
        "title": title,
        "width": width,
        "subtitle": describe_connectivity(graph),
        "genes": genes.to_dict("records"),
        "drawing": drawing,
    }


def _details(values: Mapping[str, Any]) -> str:
    lines = [text.format(values[key]) for key, text in DETAILS.items() if pd.notna(values.get(key))]
    if values.get("link"):
        lines.append("Chosen only to link other genes")
    return "\n".join(lines)

"""A run's ``index.html``: the signature and the reports' plain answers about it."""

from base64 import b64encode
from collections.abc import Mapping
from pathlib import Path

from markupsafe import Markup

from ..page.markup import render
from ..params.schema import SIGNATURE
from .attachments import attach
from .record import RunRecord

FIGURE_FILE = "subnetwork.svg"
QUESTIONS = {
    "signature": "The signature",
    "accuracy": "How well does it predict?",
    "cautions": "What to know about the data",
    "meaning": "What does it mean?",
    "network": "Did the network help?",
}
_UNANSWERED = {
    "accuracy": "This run did not test it, and even noise gives such a list. For an estimate, add "
    "the section cross_validation to the parameter file.",
    "meaning": "This run did not ask. For pathways and literature, add the section enrichment to "
    "the parameter file.",
}


def front_page(record: RunRecord, signature_folder: Path, homes: Mapping[str, str]) -> str:
    """``homes`` leads from the page to the folder of each report that is complete."""
    answers: dict[str, dict[str, str | None]] = {topic: {} for topic in QUESTIONS}
    for name in homes:
        for topic, paragraphs in record.notebooks[name].answers.items():
            answers.get(topic, {}).update(dict.fromkeys(paragraphs, name))
    figure = caption = ""
    if answers["signature"] and SIGNATURE in homes:
        answers |= {it: {text: None} for it, text in _UNANSWERED.items() if not answers[it]}
        entry, path = record.notebooks[SIGNATURE], signature_folder / FIGURE_FILE
        if FIGURE_FILE in entry.files and path.is_file():
            figure = b64encode(path.read_bytes()).decode()
            caption = " ".join(entry.answers.get("figure", ()))
    page = render(
        "index.html",
        record=record,
        homes=homes,
        bar=Markup(render("bar.html", homes=homes, here=None, up="")),
        questions=QUESTIONS,
        answers={topic: given for topic, given in answers.items() if given},
        figure=figure,
        caption=caption,
    )
    return attach(page, signature_folder)

import pandas as pd
import pytest

from genepen_lib.data.genes.identifiers import GeneNames
from genepen_lib.data.literature.abstract_counts import count_abstracts
from genepen_lib.data.literature.mentions import GeneMatcher
from genepen_lib.errors import InputError

HGNC = GeneNames(
    pd.DataFrame(
        [
            ("TP53", "tumor protein p53", "p53", "", "7157"),
            ("SNCA", "synuclein alpha", "NACP|PD1", "PARK1", "6622"),
            ("CAT", "catalase", "", "", "847"),
            ("REST", "RE1 silencing transcription factor", "", "", "5978"),
            ("IL1B", "interleukin 1 beta", "", "", "3553"),
            ("TNF", "tumor necrosis factor", "", "", "7124"),
            ("PTGS2", "prostaglandin synthase 2", "COX2", "", "5743"),
            ("PTGER2", "prostaglandin E receptor 2", "COX-2", "", "5732"),
        ],
        columns=["symbol", "name", "alias_symbol", "prev_symbol", "entrez_id"],
    )
)


@pytest.mark.parametrize(
    ("text", "genes"),
    [
        ("SNCA/TP53-dependent death", {"SNCA", "TP53"}),
        ("TP53BP1 and SNCAIP, but not 7157", set()),
        ("Loss of p53 at the PARK1 locus", {"TP53", "SNCA"}),
        ("anti-IL-1β and IL‑1beta", {"IL1B"}),
        ("The cat had a CAT scan at rest. REST AND EXERCISE", set()),
        ("The CAT gene and expression of REST", {"CAT", "REST"}),
        ("Catalase rose", {"CAT"}),
        ("Chloramphenicol acetyltransferase (CAT) and CAT expression", set()),
        ("The silencing factor (REST) fell", {"REST"}),
        ("tumor necrosis factor receptor", set()),
        ("Tumor necrosis factor. Receptor levels fell", {"TNF"}),
        ("COX-2 expression, an alias of two genes", set()),
    ],
)
def test_mentions(text, genes):
    assert GeneMatcher(hgnc=HGNC).genes_in(text) == genes


ABSTRACTS = list(
    enumerate(
        [
            "SNCA, SNCA and p53 in Parkinson’s Disease",
            "PARK1 in PD patients",
            "TP53 in tumours, with a pd of 3",
            "SNCA in mice with Parkinson disease",
            "Wolff-Parkinson-White syndrome",
        ]
    )
)
DISEASE = ["Parkinson's disease", "PD"]


def test_documents_are_counted_under_the_studys_names():
    counts = count_abstracts(ABSTRACTS, ["6622", "TP53", "CAT"], DISEASE, HGNC)
    assert counts.T.to_dict("list") == {
        "6622": [2, 2, 2, 4],
        "TP53": [2, 1, 2, 4],
        "CAT": [0, 0, 2, 4],
    }
    assert counts.attrs["animal_studies_skipped"] == 1


def test_animal_studies_count_when_asked_for_and_for_mouse_genes():
    asked = count_abstracts(ABSTRACTS, ["SNCA"], DISEASE, animal_studies=True)
    assert asked.loc["SNCA"].tolist() == [2, 2, 3, 5]
    mouse = count_abstracts([("1", "Snca in mice with PD")], ["Snca"], DISEASE)
    assert mouse.loc["Snca"].tolist() == [1, 1, 1, 1]


def test_genes_without_symbols_and_a_missing_disease_are_refused():
    with pytest.raises(InputError, match="by symbol"):
        count_abstracts(ABSTRACTS, ["6622", "ENSG00000141510"], DISEASE)
    with pytest.raises(InputError, match="disease"):
        count_abstracts(ABSTRACTS, ["SNCA"], [])

"""Gene matching against the annotations of BioRED (Luo et al. 2022).

A prediction is a pair of an abstract and a human gene. It is right only if BioRED annotates that
gene's Entrez id in that abstract, so a mouse gene read as its human orthologue is an error. Recall
is over all annotated human genes, those of skipped animal studies included. The rules were tuned
on Train alone; Dev is the held-out measure.

Run: python benchmarks/gene_mentions.py [Train] [Dev]
"""

import sys
from collections.abc import Iterator

from harness import DATA, print_table

from genepen_lib.data.genes.identifiers import read_hgnc
from genepen_lib.data.literature.abstracts import read_abstracts
from genepen_lib.data.literature.mentions import GeneMatcher, is_animal_study

HGNC = read_hgnc(DATA / "genes" / "hgnc_complete_set.tsv.gz")


def annotated(split: str) -> set[tuple[str, str]]:
    lines = (DATA / "literature" / f"{split}.PubTator").read_text("utf-8").splitlines()
    return {
        (cells[0], symbol)
        for cells in (line.split("\t") for line in lines)
        if cells[4:5] == ["GeneOrGeneProduct"] and len(cells) > 5
        for entrez_id in cells[5].split(",")
        for symbol in HGNC.symbols["Entrez id"].get(entrez_id.strip(), ())
    }


def rows(splits: list[str]) -> Iterator[list[object]]:
    full, bare = GeneMatcher(hgnc=HGNC), GeneMatcher(HGNC.full_names)
    settings = [
        ("With HGNC", full, False),
        ("Symbols only", bare, False),
        ("With HGNC and animal studies", full, True),
    ]
    for split in splits:
        truth = annotated(split)
        abstracts = list(read_abstracts(DATA / "literature" / f"{split}.PubTator"))
        for label, matcher, animal_studies in settings:
            found = {
                (pmid, gene)
                for pmid, text in abstracts
                if animal_studies or not is_animal_study(text)
                for gene in matcher.genes_in(text)
            }
            right = len(found & truth)
            shares = [
                f"{right / len(pairs):.3f} ({right}/{len(pairs)})" for pairs in (found, truth)
            ]
            yield [f"{split}, {len(abstracts)} abstracts", label, *shares]


if __name__ == "__main__":
    print_table(["Split", "Setting", "Precision", "Recall"], rows(sys.argv[1:] or ["Train", "Dev"]))

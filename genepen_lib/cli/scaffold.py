"""The files of a new study: a commented parameter file and, on request, the notebooks."""

from collections.abc import Sequence
from pathlib import Path

from ..errors import InputError
from ..report.params.schema import find_notebooks

INTRODUCTION = """\
# Run this file with: genepen run params.yaml
# Go through the steps in order. Replace any ???, and remove the "# " before a line to use it.
# Paths start at this file's folder. The manual's page "parameters" leads to all other settings.

# 1. Your samples, what to predict in them, and a protein network.
"""

SIMULATED_DATA = """\
data: simulated  # A built-in study. For your own, replace this line with those below.
# data:
#   expression: expression.tsv.gz  # Genes or probes by samples, or an accession such as GSE7621
#   samples: samples.tsv  # One row for each sample
#   label: label  # The column that holds the class
#   case: tumor
#   control: normal  # Needed if there are more than two classes
#   groups: patient  # If a patient gave several samples
#   probes: probes.tsv  # If the rows are probes
#   covariates: [age, sex]  # What the genes must add to
#   batch: batch  # If the samples were processed in batches
#   network: string:9606  # A download, or a file of gene pairs
"""

SIGNATURE_AND_ACCURACY = """
# 2. How many genes? By default the data decide, up to 30.
# signature:
#   n_genes: 10

# 3. How well does the signature predict in held-out samples of this study?
cross_validation:
  # methods: [connected_genepen, elastic_net]  # The signature's method, then its rivals
  # rewirings: 0  # Skips the test of the network
"""

LEFT_OUT = "cohorts:  # And in each of the cohorts, when it is left out\n"

FURTHER_QUESTIONS = """
# 4. Does it hold in a cohort that played no part in making it? Reviewers will ask.
# validation:
#   cohort:  # With the settings of `data`. The signature then keeps to genes that it measures.
#     expression: second.tsv.gz
#     samples: second_samples.tsv
#     label: label
#     case: tumor

# 5. What do the genes mean?
# enrichment:
#   gene_sets: reactome  # A download, or GMT files
#   disease: [prostate cancer]  # The disease's name, and any synonyms
#   literature_scores: diseases  # Downloads the scores of DISEASES

# 6. For two classes: do modules of co-expressed genes predict better than single genes?
# modules: {}
"""


def study_files(folder: Path, sources: Sequence[str], with_notebooks: bool) -> dict[Path, str]:
    """The text of each file for ``folder``, with ``data`` drafted from files or accessions."""
    parameter_file, data = folder / "params.yaml", SIMULATED_DATA
    if sources:
        if parameter_file.exists():
            raise InputError(f"{parameter_file} exists and was left alone. Choose another folder.")
        from .drafting import draft_data_section  # Late, because it imports pandas

        data = draft_data_section(sources, folder)
    accuracy = SIGNATURE_AND_ACCURACY + LEFT_OUT * (len(sources) > 1)
    copied = find_notebooks().values() if with_notebooks else ()
    copies = {folder / "notebooks" / it.name: it.read_text(encoding="utf-8") for it in copied}
    return {parameter_file: INTRODUCTION + data + accuracy + FURTHER_QUESTIONS, **copies}

"""The words that stand over a table's columns. The files keep the columns' own names."""

import re

from ...wording import EFFECT_LABELS

_WHOLE_NAMES = {
    **EFFECT_LABELS,
    "all": "All genes",
    "best_gene_fdr": "Best gene's FDR",
    "cohort_effect": "Effect in this cohort",
    "expected": "Expected by chance",
    "f1": "F1 score",
    "fit_seconds": "Seconds for a fit",
    "fry_p_value": "p-value, one direction",
    "high": "Upper bound",
    "lcc_share": "Share in the largest component",
    "low": "Lower bound",
    "matched": "Matched sets",
    "matched_expected": "Expected in matched sets",
    "matched_p_value": "p-value against matched sets",
    "mean_score": "Genes' mean statistic",
    "missing": "Missing values",
    "mixed_p_value": "p-value, both directions",
    "n_background": "Background genes",
    "n_both": "Documents with both",
    "n_differential": "Differential genes",
    "n_disease": "Documents with the disease",
    "n_documents": "All documents",
    "n_gene": "Documents with the gene",
    "n_selected": "Selected genes",
    "overlap": "Selected genes among them",
    "p": "p-value",
    "pmi": "Excess of shared documents (PMI)",
    "positive": "With a positive score",
    "recall_at_size": "Recall at equal size",
    "recurrence": "Folds that find the module",
    "seed": "Seed gene",
    "seed_recurrence": "Folds that find the seed",
    "seed_score": "Seed's statistic",
    "set_size": "Genes in the set",
    "t": "t statistic",
    "training_effect": "Effect in training",
}
# Patterns within any other name
_WORDS = {
    "^n": "number of",
    "auc": "AUC",
    "c index": "C-index",
    "fdr": "FDR",
    "lcc": "largest component",
    "p value": "p-value",
    "se": "standard error",
    "(?<= )low$": "(lower bound)",
    "(?<= )high$": "(upper bound)",
}


def heading(column: object) -> str:
    """Words for a name such as ``lcc_share``. Any other heading is left as it is."""
    name = str(column)
    if name in _WHOLE_NAMES:
        return _WHOLE_NAMES[name]
    if not re.fullmatch(r"[a-z][a-z\d_ ]*", name):
        return name
    words = name.replace("_", " ")
    for code, said in _WORDS.items():
        words = re.sub(rf"\b{code}\b", said, words)
    return words if words.startswith("p-") else words[0].upper() + words[1:]

"""Store R's answers for the module study's methods: python tests/reference/make_modules.py

Needs R with samr, e1071, rpart, class and jsonlite. The tests make the same inputs again.
"""

import json
import subprocess
from pathlib import Path

import numpy as np

ANSWERS = Path(__file__).with_name("modules.json")

# Samples and genes. samr has another rule under 500 genes; rpart's cp only bites on many samples.
SAM_SHAPES = [(24, 300), (12, 640), (30, 1001), (45, 3000)]
CLASSIFIER_SHAPES = [(56, 5), (56, 50), (116, 10), (116, 30), (400, 8), (900, 12)]
N_TEST = 60


def generate(n_samples, n_genes):
    """Correlated genes of unequal scales, of which the first ten differ between the classes."""
    random = np.random.RandomState(n_samples + n_genes)  # Its stream is frozen across versions.
    y = (np.arange(n_samples) % 5 < 3).astype(int)
    X = random.normal(size=(n_samples, n_genes)) + 0.5 * random.normal(size=(n_samples, 1))
    X[:, :10] += np.outer(y, random.normal(0, 0.7, n_genes)[:10])
    return 7 + X * random.lognormal(-0.5, 0.6, n_genes), y


def train_and_test(n_samples, n_genes):
    X, y = generate(n_samples + N_TEST, n_genes)
    return X[:n_samples], y[:n_samples], X[n_samples:]


if __name__ == "__main__":
    inputs = {
        "sam": [generate(*shape) for shape in SAM_SHAPES],
        "classifiers": [train_and_test(*shape) for shape in CLASSIFIER_SHAPES],
    }
    subprocess.run(
        ["Rscript", Path(__file__).with_suffix(".R"), ANSWERS],
        input=json.dumps(inputs, default=np.ndarray.tolist),
        text=True,
        check=True,
    )

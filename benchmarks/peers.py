"""Time glmnet and adelie on the caller's data: default settings, one thread, start-up excluded.

glmnet needs R with the packages glmnet and jsonlite. adelie needs NumPy 1, so it has an
environment of its own: set ADELIE_PYTHON to that environment's interpreter.
"""

import json
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

import genepen_lib as gp

FAMILIES = {
    "binary": "binomial",
    "survival": "cox",
    "continuous": "gaussian",
    "multiclass": "multinomial",
}
HERE = Path(__file__).parent


@dataclass
class PeerPath:
    seconds: float  # The median of the repeats.
    alphas: list[float]
    n_genes: int  # At the end of the path.
    version: str
    weights: list[float] | None = None  # Of a tuned model at lambda.min, one class after the other.


def glmnet(
    X: ArrayLike, y: ArrayLike, l1_ratio: float = 1, folds: int = 0, repeats: int = 7
) -> PeerPath:
    """``glmnet``'s path or, with ``folds``, ``cv.glmnet``. ``y`` is as in a study."""
    return _run(["Rscript", HERE / "peer_glmnet.R"], X, y, l1_ratio, folds, repeats)


def adelie(X: ArrayLike, y: ArrayLike, repeats: int = 7) -> PeerPath | None:
    """adelie's logistic lasso path; None if ADELIE_PYTHON is not set."""
    python = os.environ.get("ADELIE_PYTHON")
    return _run([python, HERE / "peer_adelie.py"], X, y, 1, 0, repeats) if python else None


def _run(
    command: list[str | Path], X: ArrayLike, y: ArrayLike, l1_ratio: float, folds: int, repeats: int
) -> PeerPath:
    values = np.asarray(X, dtype=np.float64)
    job = dict(zip("np", values.shape, strict=True))
    outcome = gp.Outcome.of(y)
    job |= {"y": outcome.values.tolist(), "family": FAMILIES[outcome.kind]}
    job |= {
        "strata": outcome.codes.tolist(),
        "l1_ratio": l1_ratio,
        "folds": folds,
        "repeats": repeats,
    }
    with tempfile.TemporaryDirectory() as folder:
        values.T.tofile(Path(folder, "X.bin"))
        Path(folder, "job.json").write_text(json.dumps(job))
        one_thread = os.environ | {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        printed = subprocess.check_output([*command, folder], env=one_thread)
    return PeerPath(**json.loads(printed))

"""Times adelie on the arrays that peers.py wrote to a folder, and prints the result as JSON."""

import json
import sys
from pathlib import Path

import adelie
import numpy as np
from harness import median_seconds

folder = Path(sys.argv[1])
job = json.loads((folder / "job.json").read_text())
X = np.fromfile(folder / "X.bin").reshape(job["p"], job["n"]).T
X = X[:, np.ptp(X, axis=0) > 0]
X = np.asfortranarray((X - X.mean(axis=0)) / X.std(axis=0))  # Not timed, which favours adelie.
classes = adelie.glm.binomial(np.array(job["y"], dtype=float))


def fit() -> adelie.state:
    return adelie.grpnet(X, classes, alpha=job["l1_ratio"], early_exit=False, progress_bar=False)


path = fit()
result = {
    "seconds": median_seconds(fit, job["repeats"], warm_up=False),
    "alphas": path.lmdas.tolist(),
    "n_genes": int(np.count_nonzero(path.betas[-1].data)),
    "version": adelie.__version__,
}
print(json.dumps(result))

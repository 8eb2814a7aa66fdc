"""The first fit after installing: each in a new process, with an empty cache and then a full one.

python benchmarks/compiling.py
"""

import os
import subprocess
import sys
import tempfile

from harness import print_table

FIRST_FIT = """
import time, genepen_lib as gp
study = gp.demo_study()
model = gp.{}(study.network)
start = time.perf_counter()
model.fit(study.X, study.y)
print(f"{{time.perf_counter() - start:.1f}}")
"""


def row(estimator: str) -> list[str]:
    with tempfile.TemporaryDirectory() as cache:
        command = [sys.executable, "-c", FIRST_FIT.format(estimator)]
        options = {"env": os.environ | {"NUMBA_CACHE_DIR": cache}, "text": True}
        return [estimator, *(subprocess.check_output(command, **options).strip() for _ in "12")]


if __name__ == "__main__":
    print_table(["Fit", "First, s", "Cached, s"], map(row, ["GenePEN", "ConnectedGenePEN"]))

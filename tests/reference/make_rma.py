"""Writes rma.csv, with the answer of R's affy for five generated arrays.

It needs R with affy and makecdfenv: python tests/reference/make_rma.py
"""

import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from chip_files import Chip

HERE = Path(__file__).parent

with tempfile.TemporaryDirectory() as name:
    chip, folder = Chip(), Path(name)
    (folder / "toy.cdf").write_bytes(chip.text_cdf())
    for seed in range(5):
        (folder / f"S{seed}.CEL").write_bytes(chip.text_cel(chip.scan(seed)))
    script = HERE.parents[1] / "benchmarks" / "peer_affy.R"
    subprocess.run(["Rscript", script, folder, folder / "toy.cdf", folder / "out.csv"], check=True)
    table = pd.read_csv(folder / "out.csv", index_col=0)
    table.rename(columns=lambda it: it.removesuffix(".CEL")).round(9).to_csv(HERE / "rma.csv")

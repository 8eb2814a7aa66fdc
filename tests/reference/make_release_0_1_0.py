"""Store what release 0.1.0 writes, for tests/report/test_release_0_1_0.py.

Run it with that release installed: python make_release_0_1_0.py
The archive holds a study folder with made-up data, its parameter files, a run and a sweep.
Files are as the release wrote them, but for the folder's own path, which becomes /study.
"""

import io
import re
import subprocess
import sys
import tarfile
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

SIMULATION = """\
simulation:
  methods: [genepen, MLDA, 1NN]
  n_genes: 60
  n_true_genes: 8
  signals: [near_hubs]
  effects: [1.5]
  sample_sizes: [30]
  replicates: 2
  test_samples: 40
"""
STUDY = f"""\
seed: 1
workers: 1
data: {{expression: first.csv, samples: first_samples.csv, label: label, case: yes}}
{SIMULATION}\
validation:
  method: mlda
  n_seeds: 2
  cohort: {{expression: second.csv, samples: second_samples.csv, label: label, case: yes}}
"""
SWEEP = f"workers: 1\n{SIMULATION}sweep:\n  seed: [1, 2]\n"


def genepen(folder: Path, *arguments: str) -> None:
    subprocess.run(
        [sys.executable, "-m", "genepen_lib.cli.main", *arguments], cwd=folder, check=True
    )


def write_cohort(folder: Path, name: str, seed: int) -> None:
    is_case = np.arange(24) % 2 == 1
    values = np.random.default_rng(seed).normal(8, 1, (20, 24))
    values[:4] += 1.5 * is_case
    matrix = pd.DataFrame(values).add_prefix(name).add_prefix("G", axis="index")
    matrix.round(1).to_csv(folder / f"{name}.csv", index_label="gene")
    samples = pd.DataFrame({"sample": matrix.columns, "label": np.where(is_case, "yes", "no")})
    samples.to_csv(folder / f"{name}_samples.csv", index=False)


def switched_on(draft: str) -> str:
    """The file of ``init`` with every default in use. Its example of a data section is none."""
    prose = ("# Run this", "data:", "# Each notebook")
    return "\n\n".join(
        block if block.startswith(prose) else re.sub(r"(?m)^(# )?(  )?(# )?", r"\2", block)
        for block in draft.split("\n\n")
    )


def without_path(folder: Path) -> dict[str, bytes]:
    """The files with /study for ``folder``, and with the checksums that follow from that."""
    paths = sorted(path for path in folder.rglob("[!.]*") if path.is_file())
    written = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
    files = {name: it.replace(bytes(folder), b"/study") for name, it in written.items()}
    for name in written:
        old, new = (sha256(it[name]).hexdigest().encode() for it in (written, files))
        for record in (it for it in files if it.endswith("run.json")):
            files[record] = files[record].replace(old, new)
    return files


def main(folder: Path) -> None:
    assert version("genepen") == "0.1.0"
    genepen(folder, "init", ".")
    draft = (folder / "params.yaml").read_text()
    (folder / "all_defaults.yaml").write_text(switched_on(draft))
    (folder / "study.yaml").write_text(STUDY)
    (folder / "sweep.yaml").write_text(SWEEP)
    write_cohort(folder, "first", 1)
    write_cohort(folder, "second", 2)
    genepen(folder, "run", "study.yaml")
    genepen(folder, "run", "sweep.yaml")
    # One of the copies that init made is kept, where no run finds it.
    (folder / "notebooks/validation.ipynb").rename(folder / "outputs/validation_copy.ipynb")
    rmtree(folder / "notebooks")
    with tarfile.open(Path(__file__).with_name("release_0_1_0.tar.xz"), "w:xz") as archive:
        for name, content in without_path(folder).items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        main(Path(temporary).resolve())

"""RMA of 100 generated arrays of 1164 × 1164 cells, against R's affy, each in a process of its own.

The chip has 54,675 sets of 11 probe pairs, and the CEL files are binary. Times leave out start-up.
Ours includes reading the CDF, and affy's does not. Memory is the whole process's peak (Linux).
It needs R with affy and makecdfenv.

    python benchmarks/rma.py [ARRAYS]
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from harness import print_table

sys.path.append(str(Path(__file__).parents[1] / "tests" / "reference"))
from chip_files import Chip

OURS = """
import sys, time
from genepen_lib import rma
start = time.perf_counter()
table = rma(*sys.argv[1:3])
print(time.perf_counter() - start)
table.T.to_csv(sys.argv[3])
"""


def run(command: list[object], **variables: str) -> tuple[float, float]:
    """The seconds that it prints, and its peak in GB."""
    process = subprocess.Popen(map(str, command), stdout=-1, env=os.environ | variables)
    return float(process.stdout.read().split()[-1]), os.wait4(process.pid, 0)[2].ru_maxrss / 1e6


if __name__ == "__main__":
    chip = Chip("Large", 1164, (11,) * 54_675)
    with tempfile.TemporaryDirectory() as name:
        folder, affy = Path(name), ["Rscript", Path(__file__).with_name("peer_affy.R")]
        files = [folder, folder / "large.cdf", folder / "out.csv"]
        files[1].write_bytes(chip.binary_cdf())
        for seed in range(int(sys.argv[1]) if sys.argv[1:] else 100):
            (folder / f"S{seed:03}.CEL").write_bytes(chip.binary_cel(chip.scan(seed)))
            if seed == 1:
                run([*affy, *files])  # Converts the CDF
        rivals = {
            "affy, `rma(ReadAffy())`": ([*affy, *files], {}),
            "affy, `justRMA`": ([*affy, *files, "justRMA"], {}),
            "genepen, one thread": ([sys.executable, "-c", OURS, *files], {"OMP_NUM_THREADS": "1"}),
            "genepen": ([sys.executable, "-c", OURS, *files], {}),
        }
        rows, tables = [], []
        for label, (command, variables) in rivals.items():
            seconds, peak = run(command, **variables)
            tables.append(pd.read_csv(files[2], index_col=0).sort_index().to_numpy())
            largest = abs(tables[-1] - tables[0]).max()
            rows.append([label, f"{seconds:.1f}", f"{peak:.2f}", f"{largest:.0e}"])
        print_table(["RMA", "Seconds", "Peak GB", "Largest difference"], rows)

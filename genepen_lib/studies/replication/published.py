"""The published figures. Nothing here is measured.

Vlassis & Glaab (2015), GenePEN: analysis of network activity alterations in complex diseases via
the pairwise elastic net, doi:10.1515/sagmb-2014-0045.
Hu, Bull & Jiang (2012), Gene network modular-based classification of microarray samples.
"""

from typing import NamedTuple

import pandas as pd

# Vlassis & Glaab, section 3: the largest connected component of "a typical run".
GENEPEN_CONNECTED, GENEPEN_SELECTED = 34, 51
GRAPH_PEN_SHARE = 0.30
# Their section 1: "a few seconds" for this many samples and genes.
TIMED_SHAPE = 100, 10_000


class DataSet(NamedTuple):
    tumours: int
    normals: int
    features: int


# Hu, Bull & Jiang, Table 1.
MLDA_SETS = {
    "colon": DataSet(40, 22, 2000),
    "prostate": DataSet(50, 38, 12_635),
    "lung": DataSet(60, 69, 22_215),
}
# Their Results: genes in a module, and the "usual" mean correlation between them.
MODULE_SIZES = 2, 56
MODULE_CORRELATIONS = 0.65, 0.85


class ErrorTable(NamedTuple):
    """``best_sizes`` holds the number of seeds at which the text says a method did best."""

    name: str
    data_set: str
    statistic: str
    best_sizes: dict[str, int]
    rows: dict[int, tuple[float, ...]]

    @property
    def errors(self) -> pd.DataFrame:
        """A row for each number of seeds, a column for each method."""
        columns = pd.Index(["DQDA", "DLDA", "1NN", "Tree", "SVM", "MPCLR", "MLDA"], name="method")
        return pd.DataFrame(self.rows.values(), pd.Index(self.rows, name="n_seeds"), columns)


ERROR_TABLES = (
    ErrorTable(
        "Table 2",
        "colon",
        "t",
        {"MPCLR": 5, "MLDA": 5},
        {
            5: (0.113, 0.113, 0.210, 0.226, 0.113, 0.097, 0.097),
            10: (0.177, 0.177, 0.161, 0.290, 0.129, 0.097, 0.129),
            15: (0.113, 0.129, 0.129, 0.242, 0.145, 0.113, 0.113),
            20: (0.145, 0.129, 0.161, 0.258, 0.129, 0.113, 0.129),
            30: (0.145, 0.129, 0.161, 0.194, 0.145, 0.129, 0.113),
            40: (0.145, 0.129, 0.145, 0.210, 0.145, 0.129, 0.129),
            50: (0.145, 0.145, 0.194, 0.226, 0.145, 0.145, 0.113),
        },
    ),
    ErrorTable(
        "Table 3",
        "prostate",
        "t",
        {"SVM": 10},
        {
            5: (0.227, 0.239, 0.261, 0.227, 0.216, 0.216, 0.193),
            10: (0.205, 0.193, 0.284, 0.318, 0.170, 0.193, 0.182),
            15: (0.250, 0.227, 0.261, 0.295, 0.261, 0.239, 0.227),
            20: (0.216, 0.227, 0.250, 0.273, 0.193, 0.205, 0.205),
            30: (0.205, 0.216, 0.239, 0.295, 0.216, 0.216, 0.205),
            40: (0.261, 0.250, 0.295, 0.318, 0.250, 0.261, 0.227),
            50: (0.227, 0.227, 0.341, 0.330, 0.216, 0.250, 0.193),
        },
    ),
    ErrorTable(
        "Table 4",
        "lung",
        "t",
        {"MLDA": 30},
        {
            5: (0.170, 0.170, 0.186, 0.201, 0.162, 0.170, 0.162),
            10: (0.170, 0.147, 0.186, 0.193, 0.170, 0.147, 0.147),
            15: (0.162, 0.162, 0.201, 0.178, 0.132, 0.155, 0.147),
            20: (0.147, 0.162, 0.170, 0.193, 0.178, 0.155, 0.132),
            30: (0.132, 0.125, 0.132, 0.193, 0.147, 0.125, 0.116),
            40: (0.178, 0.147, 0.162, 0.186, 0.132, 0.132, 0.132),
            50: (0.125, 0.125, 0.147, 0.178, 0.147, 0.125, 0.125),
        },
    ),
    ErrorTable(
        "Table 5",
        "lung",
        "sam",
        {"SVM": 30, "MPCLR": 30, "MLDA": 30},
        {
            5: (0.178, 0.170, 0.193, 0.225, 0.162, 0.178, 0.170),
            10: (0.170, 0.170, 0.209, 0.193, 0.178, 0.155, 0.147),
            15: (0.186, 0.147, 0.201, 0.225, 0.146, 0.132, 0.116),
            20: (0.147, 0.162, 0.186, 0.178, 0.186, 0.155, 0.132),
            30: (0.147, 0.178, 0.132, 0.193, 0.101, 0.101, 0.101),
            40: (0.178, 0.132, 0.178, 0.186, 0.132, 0.132, 0.132),
            50: (0.162, 0.132, 0.162, 0.186, 0.132, 0.155, 0.147),
        },
    ),
)

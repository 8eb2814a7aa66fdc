"""How often ``did_network_help`` says "helped" of the default signature, in simulated studies.

Each study has 200 samples and 50 true genes shifted by ±0.5 SD, unless its row says otherwise. To
save time, the studies share one pool of rewired networks, and a study's refits stop as soon as
"helped" is out of reach; that changes no verdict. The defaults take about seven CPU-minutes.

The verdict was designed on menche2015 and hprd with seeds under 1,000.
"""

import argparse
from collections.abc import Iterator
from functools import partial

from harness import DATA, print_table
from scipy import sparse
from scipy.stats import binomtest

from genepen_lib import Network, find_signature, read_network, simulate_study
from genepen_lib.models.resampling import Resampling
from genepen_lib.parallel import run_tasks
from genepen_lib.solvers.rewiring import rewire
from genepen_lib.studies.nulls import LEVEL, compare_refits
from genepen_lib.studies.refits import Refits

POOLED, PATCHES = {"neighbour_noise": 0.8}, {"coexpression": 0.5}
SCENARIOS = {
    "No signal": {"signal": "none"},
    "No signal, co-expressed patches": {"signal": "none", **PATCHES},
    "Scattered genes": {"signal": "scattered"},
    "Scattered genes, neighbour noise": {"signal": "scattered", **POOLED},
    "Scattered genes, co-expressed patches, n = 100": {
        "signal": "scattered",
        "n_samples": 100,
        **PATCHES,
    },
    "Random hubs": {"signal": "hubs_only"},
    "Random hubs, neighbour noise": {"signal": "hubs_only", **POOLED},
    "Module near hubs": {"signal": "near_hubs"},
    "Module away from hubs": {"signal": "away_from_hubs"},
}


def says_helped(network: Network, pool: list[sparse.csr_array], settings: dict, seed: int) -> bool:
    study = simulate_study(network, seed=seed, **{"n_samples": 200, **settings})
    signature = find_signature(study)
    alpha = signature.model.record.settings["alpha"]
    refits = Refits(
        study, len(signature.genes), Resampling.of(study.outcome, seed=seed), alpha=alpha
    )
    log_odds = {
        "real": [refits.on_network(refits.adjacency)],
        "no_network": [refits.on_network(None)],
        "rewired": [],
    }
    for rewired in pool:
        nulls = compare_refits(refits, log_odds)
        as_good = nulls.summary["as_good"].get("rewired", 0)
        if (
            nulls.verdict == "no_signal"
            or nulls.summary.loc["no_network", "p_value"] > LEVEL
            or (1 + as_good) / (1 + len(pool)) > LEVEL
        ):
            return False
        log_odds["rewired"].append(refits.on_network(rewired))
    return compare_refits(refits, log_odds).helped


def rates(options: argparse.Namespace) -> Iterator[list[str]]:
    network = read_network(DATA / "networks" / f"{options.network}.tsv.gz")
    first, n = options.first_seed, options.studies
    pool = [rewire(network.adjacency, first + draw) for draw in range(options.rewirings)]
    for row, (name, settings) in enumerate(SCENARIOS.items()):
        if options.only.lower() in name.lower():
            seeds = range(first + row * n, first + (row + 1) * n)
            task = partial(says_helped, network, pool, settings)
            helped = sum(run_tasks(task, seeds, n_jobs=options.jobs))
            low, high = binomtest(helped, n).proportion_ci(method="wilson")
            yield [name, f"{helped} of {n}", f"{helped / n:.0%} ({low:.0%} to {high:.0%})"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--network", default="string")
    parser.add_argument("--studies", type=int, default=40)
    parser.add_argument("--rewirings", type=int, default=19)
    parser.add_argument("--first-seed", type=int, default=10_000)
    parser.add_argument("--only", default="", help="run the scenarios whose name holds this text")
    parser.add_argument("--jobs", type=int, default=1)
    print_table(["Truth", '"Helped"', "Share (95% interval)"], rates(parser.parse_args()))

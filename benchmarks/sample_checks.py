"""Copies, outliers and failed samples in the public data, and how many planted ones are found."""

from collections import Counter
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from harness import DATA, median_seconds, print_table

from genepen_lib.data.loading import load_study
from genepen_lib.data.samples.copies import copies_between, copy_sets
from genepen_lib.data.samples.neighbours import spreads
from genepen_lib.data.study import Study

NOISES = (0.1, 0.2, 0.3, 0.5)


def studies() -> dict[str, Study]:
    """Every set with all of its samples. The labels alternate, since no check depends on them."""
    found = {}
    for path in sorted([*DATA.glob("expression/*/expr*"), *DATA.glob("cohorts/*/*/expr*")]):
        names = pd.read_csv(path.with_name("samples.tsv"), sep="\t", dtype=str)["sample"]
        probes = path.with_name("probes.tsv")
        has_symbols = probes.exists() and path.parent.name != "colon_alon"
        found["/".join(path.parts[-3:-1])] = load_study(
            path, pd.Series(names.index % 2, names), probes=probes if has_symbols else None
        )
    return found


def planted(X: pd.DataFrame, rng: np.random.Generator) -> Counter[str]:
    """How many copies are found, with noise in each gene's SDs, out of how many."""
    values, n, half = X.to_numpy(), len(X), len(X) // 2
    counts = Counter({"doubled": n, "moved": 5})
    for noise in NOISES:
        twins = values + noise * spreads(values, 0) * rng.normal(size=values.shape)
        sets = copy_sets(np.vstack([values, twins]))
        counts[f"doubled {noise}"] += int((sets[:n] == sets[n:]).sum())
        # Five samples recur in the other half, whose platform rescales and shifts every gene.
        second = pd.DataFrame(twins, X.index, X.columns).iloc[half - 5 :]
        second = second * rng.lognormal(0, 0.3, X.shape[1]) + rng.normal(0, 2, X.shape[1])
        counts[f"moved {noise}"] += sum(a == b for a, b in copies_between(X.iloc[:half], second))
    return counts


def main() -> None:
    loaded = studies()
    print(f"{len(loaded)} sets, {sum(len(study.y) for study in loaded.values())} samples")
    odd = {name: study for name, study in loaded.items() if study.copies or study.outliers}
    rows = (
        (name, len(it.y), it.copies, pd.Series(it.outliers).round(1).to_dict())
        for name, it in odd.items()
    )
    print_table(["Set", "Samples", "Copies", "Outliers"], rows)

    pairs = [(a, b) for a, b in combinations(loaded, 2) if a.split("/")[0] == b.split("/")[0]]
    hits = {(a, b): copies_between(loaded[a].X, loaded[b].X) for a, b in pairs}
    print(f"\n{len(pairs)} pairs of sets:", {pair: found for pair, found in hits.items() if found})

    rng = np.random.default_rng(0)
    distinct = {name.split("/")[1]: study.X for name, study in loaded.items() if len(study.y) >= 20}
    counts = sum((planted(X, rng) for X in distinct.values()), Counter[str]())
    print(f"\nPlanted in {len(distinct)} sets")
    print_table(
        ["Noise", *map(str, NOISES)],
        (
            [kind, *(f"{counts[f'{kind} {noise}'] / counts[kind]:.0%}" for noise in NOISES)]
            for kind in ("doubled", "moved")
        ),
    )
    for shape in ((100, 20_000), (10_000, 2_000)):
        build = partial(Study, pd.DataFrame(rng.normal(size=shape)), pd.Series(range(shape[0])) % 2)
        print(f"{shape}: {median_seconds(build, repeats=3):.3f} s")


if __name__ == "__main__":
    main()

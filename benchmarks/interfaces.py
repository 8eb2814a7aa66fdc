"""Each feature through Python, its notebook and the command, at a usual size and at ten times that.

The studies are simulated, with co-expression, and written as gzipped tables. Everything runs once
with default settings on all cores. The Python column is the feature's main calls, with compiled
code loaded. The others are whole processes, which start, read the files, fit the signature and run
all analyses and figures: bare papermill, and ``genepen run``, which also writes the pages.

    python benchmarks/interfaces.py [SAMPLES GENES]
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import networkx as nx
import pandas as pd
import yaml
from harness import median_seconds, print_table
from joblib import parallel_config

import genepen_lib as gp
from genepen_lib.data.simulate.annotations import simulate_gene_sets

SIZES = [(100, 10_000), (500, 20_000)]
QUICKLY = {"method": "gzip", "compresslevel": 1}
NOTEBOOKS = Path(__file__).parents[1] / "notebooks"
OUTCOMES = {
    "survival": {"time": "time", "event": "event"},
    "continuous": {"outcome": "continuous"},
    "multiclass": {"outcome": "multiclass"},
}


def write_study(folder: Path, n: int, p: int, cohort: int, kind: str = "binary") -> dict[str, str]:
    study = gp.simulate_study(
        n_samples=n, n_genes=p, coexpression=0.3, seed=78, cohort=cohort, outcome=kind
    )
    files = {it: str(folder / f"{it}_{kind}{cohort}.tsv.gz") for it in ("expression", "samples")}
    (study.X.T + 8).round(4).to_csv(files["expression"], sep="\t", compression=QUICKLY)
    pd.DataFrame(study.y).to_csv(files["samples"], sep="\t")
    if cohort == 0:
        files["network"] = str(folder / "network.tsv")
        edges = nx.to_pandas_edgelist(study.network.to_networkx())
        edges.to_csv(files["network"], sep="\t", index=False)
        gp.write_gmt(simulate_gene_sets(study, 5000), folder / "sets.gmt")
    return files | OUTCOMES.get(kind, {})


def seconds(work: Callable[[], object]) -> str:
    return f"{median_seconds(work, 1, warm_up=False):.2f}"


def cross_validate(study: gp.Study) -> None:
    signature = gp.find_signature(study)
    comparison = gp.nested_cross_validation(study, repeats=2, signature=signature)
    gp.stability_selection(study, comparison.models)
    gp.did_network_help(study, signature=signature)


def leave_out(study: gp.Study) -> None:
    signature = gp.find_signature(study)
    gp.leave_cohorts_out(study, signature)
    gp.meta_analysis(study)
    gp.did_network_help(study, signature=signature, folds="cohorts")


def rows(folder: Path, n: int, p: int) -> Iterator[list[str]]:
    def process(program: str, *arguments: object) -> str:
        command = [Path(sys.executable).with_name(program), *arguments]
        return seconds(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))

    def report(name: str, data: dict, work: Callable, **settings: object) -> list[str]:
        study = gp.load_study(**data)
        (folder / "study.yaml").write_text(yaml.safe_dump({"data": data, name: settings}))
        given = yaml.safe_dump({"data": data, "output_dir": "alone", **settings})
        return [
            seconds(lambda: work(study)),
            process("papermill", NOTEBOOKS / f"{name}.ipynb", "alone.ipynb", "-y", given),
            process("genepen", "run", "study.yaml", "-o", name, "--fresh"),
        ]

    data, second = (write_study(folder, n, p, cohort) for cohort in (0, 1))
    cohort, sets = gp.load_study(**second), gp.read_gmt(folder / "sets.gmt")

    def enrich(study: gp.Study) -> None:
        gp.interpret_genes(study, gp.choose_genes(study, gp.find_signature(study)), sets)

    def validate(study: gp.Study) -> None:
        gp.validate(gp.find_signature(study).model, cohort)

    init = process("genepen", "init", "new", "--from", data["expression"])
    yield ["`load_study`; `init --from`", seconds(lambda: gp.load_study(**data)), "", init]
    yield ["Signature", *report("signature", data, gp.find_signature)]
    yield ["Modules", *report("modules", data, gp.compare_module_classifiers)]
    yield ["Enrichment, 5,000 sets", *report("enrichment", data, enrich, gene_sets="sets.gmt")]
    yield ["Validation", *report("validation", data, validate, cohort=second)]
    yield ["`verify` of that", "", "", process("genepen", "verify", "validation")]
    model = folder / "validation" / "signature" / "model.json"
    predict = process("genepen", "predict", model, second["expression"])
    yield ["`predict`", seconds(lambda: gp.load_model(model).predict(cohort.X)), "", predict]
    yield ["Cross-validation", *report("cross_validation", data, cross_validate)]
    for kind in OUTCOMES:
        other = write_study(folder, n, p, 0, kind)
        yield [f"The same, {kind}", *report("cross_validation", other, cross_validate)]
    thirds = {f"part {at}": write_study(folder, n // 3, p, at) for at in (1, 2, 3)}
    pooled = {"cohorts": thirds, "network": data["network"]}
    yield ["Three cohorts, each left out", *report("cohorts", pooled, leave_out)]


if __name__ == "__main__":
    for n, p in [tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else SIZES:
        with tempfile.TemporaryDirectory() as scratch, parallel_config("threading", n_jobs=-1):
            warm = gp.simulate_study(n_samples=60, n_genes=500)
            cross_validate(warm)
            header = [f"{n:,} × {p:,}, seconds", "Python", "Notebook", "Command"]
            print_table(header, rows(Path(scratch), n, p))

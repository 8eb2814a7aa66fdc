"""Each feature through Python and through the command, at a usual size and at ten times that.

The studies are simulated, with co-expression, and written as gzipped tables. Everything runs once
with default settings on all cores. The Python column is the feature's main call, with compiled
code loaded. The command column is a whole process: start-up, reading, the notebook with all of its
analyses and figures, and the HTML page.

    python benchmarks/interfaces.py [SAMPLES GENES]
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import networkx as nx
import yaml
from harness import median_seconds, print_table
from joblib import parallel_config

import genepen_lib as gp
from genepen_lib.data.simulate.annotations import simulate_gene_sets

SIZES = [(100, 10_000), (500, 20_000)]
COMMAND = Path(sys.executable).with_name("genepen")


def write_study(folder: Path, n: int, p: int, cohort: int) -> dict[str, str]:
    study = gp.simulate_study(n_samples=n, n_genes=p, coexpression=0.3, seed=77, cohort=cohort)
    files = {name: str(folder / f"{name}{cohort}.tsv.gz") for name in ("expression", "samples")}
    (study.X.T + 8).round(4).to_csv(files["expression"], sep="\t")
    study.y.rename("label").to_csv(files["samples"], sep="\t")
    if cohort == 0:
        files["network"] = str(folder / "network.tsv")
        edges = nx.to_pandas_edgelist(study.network.to_networkx())
        edges.to_csv(files["network"], sep="\t", index=False)
        gp.write_gmt(simulate_gene_sets(study, 5000), folder / "sets.gmt")
    return files


def seconds(work) -> str:
    return f"{median_seconds(work, 1, warm_up=False):.2f}"


def rows(folder: Path, n: int, p: int) -> Iterator[list[str]]:
    data, second = (write_study(folder, n, p, cohort) for cohort in (0, 1))
    parameters = {
        "data": data,
        "cross_validation": {},
        "modules": {},
        "enrichment": {"gene_sets": "sets.gmt"},
        "validation": {"cohort": second},
    }
    (folder / "study.yaml").write_text(yaml.safe_dump(parameters))

    def command(*arguments: str) -> str:
        options = {"cwd": folder, "check": True, "capture_output": True}
        return seconds(lambda: subprocess.run([COMMAND, *arguments], **options))

    def report(name: str) -> str:
        return command("run", "study.yaml", "--only", name, "-o", name)

    study, cohort = gp.load_study(**data), gp.load_study(**second)
    model = gp.ConnectedGenePEN(study.network).fit(study.X, study.y)
    saved = gp.save_model(model, study, folder / "model.json")
    sets = gp.read_gmt(folder / "sets.gmt")

    def enrichment() -> None:
        gp.differential_expression(study.X, study.y)
        gp.enrich(model.selected_genes_, sets, study.X.columns)

    init = command("init", "new", "--from", data["expression"])
    yield ["`load_study`; `init --from`", seconds(lambda: gp.load_study(**data)), init]
    nested = seconds(lambda: gp.nested_cross_validation(study, repeats=2))
    yield ["Cross-validation", nested, report("cross_validation")]
    yield ["Its network nulls", seconds(lambda: gp.did_network_help(study)), ""]
    yield ["Modules", seconds(lambda: gp.compare_module_classifiers(study)), report("modules")]
    yield ["Enrichment, 5,000 sets", seconds(enrichment), report("enrichment")]
    yield ["Validation", "", report("validation")]
    predict = command("predict", "model.json", second["expression"])
    yield ["`predict`", seconds(lambda: saved.predict(cohort.X)), predict]
    yield ["`verify` of the validation", "", command("verify", "validation")]


if __name__ == "__main__":
    for n, p in [tuple(map(int, sys.argv[1:]))] if sys.argv[1:] else SIZES:
        with tempfile.TemporaryDirectory() as scratch, parallel_config("threading", n_jobs=-1):
            print_table([f"{n:,} × {p:,}", "Python, s", "Command, s"], rows(Path(scratch), n, p))

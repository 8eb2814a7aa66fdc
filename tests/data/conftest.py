import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def write(tmp_path):
    """Save text, bytes or a table (tab-separated, with its index) under a name."""

    def save(name, content):
        if isinstance(content, pd.DataFrame | pd.Series):
            content = content.to_csv(sep="\t", lineterminator="\n")
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def log_matrix():
    """60 genes × 8 samples, with values of 4 to 14."""
    values = np.random.default_rng(0).uniform(4, 14, (60, 8)).round(2)
    genes = pd.Index([f"G{number}" for number in range(60)], name="gene")
    return pd.DataFrame(values, index=genes, columns=[f"S{number}" for number in range(8)])


@pytest.fixture
def sample_table(log_matrix):
    index = log_matrix.columns.rename("sample")
    return pd.DataFrame({"label": ["case", "control"] * 4}, index=index)


@pytest.fixture
def series_matrix(log_matrix):
    """The text of a GEO series matrix with these lines of characteristics."""

    def text(*characteristics, table=log_matrix):
        def line(name, values):
            return "\t".join([name, *(f'"{value}"' for value in values)]) + "\n"

        titles = [f"{kind} biopsy {n}" for n in range(4) for kind in ("Tumour", "Healthy")]
        return (
            line("!Series_title", ["A made-up series"])
            + line("!Series_supplementary_file", ["ftp://example.org/counts.csv.gz"])
            + "\n"
            + line("!Sample_title", titles)
            + line("!Sample_geo_accession", table.columns)
            + "".join(line("!Sample_characteristics_ch1", values) for values in characteristics)
            + line("!Sample_platform_id", ["GPL5"] * 8)
            + "!series_matrix_table_begin\n"
            + table.rename_axis("ID_REF").to_csv(sep="\t", quoting=2, lineterminator="\n")
            + "!series_matrix_table_end\n"
        )

    return text


@pytest.fixture
def small_hgnc(write):
    rows = [
        ("symbol", "prev_symbol", "alias_symbol", "entrez_id", "ensembl_gene_id"),
        ("AAA", "OLDA", "BBB|SHARED|OLDC", "11", "ENSG00000000011"),
        ("BBB", "", "SHARED|NICK", "22", "ENSG00000000022"),
        ("CCC", "OLDC", "", "44621", "ENSG00000000033"),
    ]
    return write("hgnc.tsv", "".join("\t".join(row) + "\n" for row in rows))

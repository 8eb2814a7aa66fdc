"""Made-up files in the shapes that pipelines, portals and spreadsheets give them."""

import gzip
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import xlwt
from hypothesis import given
from hypothesis import strategies as st

import genepen_lib as gp
from genepen_lib.data.genes.row_names import are_no_genes
from genepen_lib.data.io import files
from genepen_lib.data.io.gene_lists import read_gene_list
from genepen_lib.data.io.matrix import Matrix, names_only
from genepen_lib.data.io.name_lists import read_names

ENSEMBL = [f"ENSG{n:011}.2" for n in range(60)]
ENTREZ = [str(1000 + 97 * n) for n in range(60)]


def assert_holds(study, matrix):
    pd.testing.assert_frame_equal(study.X, matrix.T, check_names=False)


def beside(matrix, **columns):
    """With these columns of text before the samples, and numbered rows."""
    return pd.concat([pd.DataFrame(columns), matrix.reset_index(drop=True)], axis=1)


def renamed(matrix, form):
    return matrix.set_axis(
        [form.format(*it) for it in zip(matrix.index, ENSEMBL, ENTREZ, strict=True)]
    )


def with_rows(matrix, *names):
    return pd.concat([matrix, (matrix.iloc[: len(names)] * 0.9).set_axis(names)])


def with_line(matrix, *cells):
    return matrix.to_csv().replace("\n", "\n" + ",".join(cells) + "\n", 1)


FORMS = {
    "row numbers": lambda m: beside(m, Name=ENSEMBL, Description=m.index).to_csv(index_label="id"),
    "numbers from one": lambda m: beside(m, No=range(1, 61), x=m.index).to_csv(index=False),
    "filtered numbers": lambda m: beside(m, x=m.index).set_axis(range(1, 180, 3)).to_csv(),
    "descriptions": lambda m: beside(m, a=["a kinase", "a channel"] * 30, b=m.index).to_csv(
        index=False
    ),
    "chromosomes": lambda m: beside(m, seqnames=["chr1", "chr2"] * 30, x=m.index).to_csv(
        index=False
    ),
    "proteins": lambda m: beside(m, Protein=ENSEMBL, Genes=m.index + ";OTHER").to_csv(index=False),
    "one heading short": lambda m: m.assign(note=[""] * 59 + ["x"]).to_csv(index_label=False),
    **{
        form: lambda m, form=form: renamed(m, form).to_csv()
        for form in ("{1}|{0}", "{0}|{1}", "{0}|{2}", "{2}|{0}", "{1}_{0}", "{0} ({2})")
    },
    "no genes": lambda m: with_rows(
        m, "Average", "REV__P1", "AFFX-BioB-5_at", "ERCC-00002"
    ).to_csv(),
    "flags": lambda m: with_rows(m, "KRT1").assign(Reverse=[""] * 60 + ["+"]).to_csv(),
    "p-values": lambda m: m.join((m / 99).add_suffix(".Detection Pval")).to_csv(),
    "unlisted": lambda m: m.assign(Ids=["4", "5;2"] * 30, Weight=7.5).to_csv(),
    "folders": lambda m: m.add_prefix("C:\\runs\\1\\").add_suffix("_Aligned.out.bam").to_csv(),
    "signals": lambda m: m.add_suffix(".AVG_Signal").join(m.add_suffix(".BEAD_STDEV")).to_csv(),
    "units": lambda m: with_line(m, "unit", *["log2 TPM"] * 8),
    "classes above": lambda m: ",".join(["group", *"ABABABAB"]) + "\n" + m.to_csv(),
    "utf-16": lambda m: m.to_csv(sep="\t", lineterminator="\r\n").encode("utf-16"),
    "windows": lambda m: m.assign(note=["a"] * 59 + ["5 µg, Zürich"]).to_csv().encode("cp1252"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_clean_matrix(write, log_matrix, sample_table, form):
    assert_holds(gp.load_study(write("e.csv", FORMS[form](log_matrix)), sample_table), log_matrix)


def test_the_network_picks_the_column_or_part_that_it_shares(write, log_matrix, sample_table):
    for genes in ENTREZ, list(renamed(log_matrix, "{0}|{2}").index):
        edges = write("n.sif", f"{genes[0]} pp {genes[1]}")
        study = gp.load_study(renamed(log_matrix, "{0}|{2}"), sample_table, network=edges)
        assert list(study.X.columns) == genes
    table = beside(log_matrix, Name=ENSEMBL, Description=log_matrix.index)
    assert_holds(gp.load_study(table, sample_table, network=write("n.sif", "G0 pp G1")), log_matrix)


def test_row_numbers_never_pass_for_entrez_ids(write, log_matrix, sample_table, small_hgnc):
    numbered = write("e.tsv", log_matrix.set_axis(range(1, 61)))
    with pytest.raises(gp.InputError, match="only numbered"):
        gp.load_study(numbered, sample_table, hgnc=small_hgnc)
    probes = pd.DataFrame({"ID": range(1, 61), "symbol": log_matrix.index})
    named = beside(log_matrix, ID=range(1, 61), spot=ENSEMBL).to_csv(index=False)
    for path in numbered, write("named.csv", named):
        assert_holds(gp.load_study(path, sample_table, probes=probes), log_matrix)


def test_no_human_gene_is_taken_for_a_control(public_data):
    genes = gp.read_hgnc(public_data / "genes/hgnc_complete_set.tsv.gz").full_names
    names = [form for gene in genes for form in (gene, gene.capitalize())]
    matrix = Matrix("", np.empty((0, len(names))), names_only([]), names_only(names))
    assert not are_no_genes(matrix, names).any()


def test_a_column_that_is_used_must_hold_numbers(write, log_matrix, sample_table):
    matrix = log_matrix.add_suffix(".bam").astype(object)
    matrix.iloc[9, 2] = "5;2"
    with pytest.raises(gp.InputError, match=r"line 11, column 'S2\.bam': '5;2'"):
        gp.load_study(write("e.tsv", matrix), sample_table)
    assert len(gp.load_study(write("e.tsv", matrix), sample_table, exclude="S2").y) == 7


def test_two_readings_of_a_name_need_the_pattern(log_matrix, sample_table):
    both = log_matrix.add_prefix("LFQ intensity ").join(log_matrix.add_prefix("iBAQ ") + 1)
    with pytest.raises(gp.InputError, match=r"'LFQ intensity S0', 'iBAQ S0'.*`sample_pattern`"):
        gp.load_study(both, sample_table)
    assert_holds(gp.load_study(both, sample_table, sample_pattern="LFQ intensity (.+)"), log_matrix)


def test_aliquots_match_their_samples_and_patients(log_matrix, sample_table):
    patients = [f"TCGA-AB-000{n}" for n in range(8)]
    matrix = log_matrix.set_axis([f"{it}.01A.11R.A{n}" for n, it in enumerate(patients)], axis=1)
    for end in "", "-01":
        study = gp.load_study(matrix, sample_table.set_axis([it + end for it in patients])[::-1])
        assert study.y.tolist() == [1, 0] * 4 and study.X.index[0] == patients[0] + end
    with pytest.raises(gp.InputError, match="more than one reading"):
        gp.load_study(matrix.assign(**{"TCGA-AB-0001-11A": 5}), sample_table.set_axis(patients))


@given(
    st.permutations(["t1", "t10", "t1_b", "1_t", "n1", "n11"]),
    st.sampled_from(["a/{}.bam", "GSM1_{}", "{}_R1"]),
)
def test_a_dressed_name_finds_its_own_sample(names, form):
    matrix = pd.DataFrame(
        np.arange(18.0).reshape(3, 6) ** 0.5, [*"ABC"], [*map(form.format, names)]
    )
    samples = pd.Series([1, 0] * 3, sorted(names))
    assert list(gp.load_study(matrix, samples).X.index) == names


@pytest.mark.parametrize("turn", [lambda m: m, lambda m: m.T])
def test_labels_and_patients_from_the_names(write, log_matrix, turn):
    matrix = log_matrix.set_axis([f"P{n}_{it}" for n in range(4) for it in "TN"], axis=1)
    patterns = {"label_pattern": "_(T|N)$", "groups_pattern": r"P\d+"}
    study = gp.load_study(write("e.tsv", turn(matrix.rename_axis(None))), case="T", **patterns)
    assert study.y.tolist() == [1, 0] * 4 and study.groups.nunique() == 4
    assert_holds(study, matrix)


def test_further_header_lines(write, log_matrix, sample_table):
    assert (
        gp.load_study(write("e.csv", with_line(log_matrix, "label", *["yes", "no"] * 4))).y.sum()
        == 4
    )
    table = sample_table.set_axis(["SAMPLE_TYPE"], axis=1).assign(PATIENT_ID=[*"aabbccdd"])
    above = "#Sample\tSample Type\tPatient\n#Which\tKind\tWho\n#STRING\tSTRING\tSTRING\n#1\t1\t1\n"
    texts = above + table.to_csv(sep="\t"), with_line(table, "", "(class)", "(id)")
    for text in texts:
        study = gp.load_study(
            log_matrix, write("s.txt", text), label="SAMPLE_TYPE", groups="PATIENT_ID"
        )
        assert study.groups.nunique() == 4 and "unmatched" not in " ".join(study.notes)


def test_a_wide_gct_with_many_traits(write):
    names = [f"a_long_sample_name_{n}" for n in range(700)]
    values = np.random.default_rng(0).normal(8, 1, (2, 700)).round(2)
    rows = [["#1.3"], [2, 700, 0, 26], ["id", *names], *[[f"t{n}", *names] for n in range(25)]]
    rows += [["label", *[1, 0] * 350], ["A", *values[0]], ["B", *values[1]]]
    study = gp.load_study(write("e.gct", "".join("\t".join(map(str, it)) + "\n" for it in rows)))
    assert (values.T == study.X).all(axis=None) and study.y.sum() == 350


@pytest.mark.parametrize("end", ["\r", "\r\n"])
def test_a_line_end_inside_a_geo_value(write, series_matrix, end):
    text = series_matrix([f"label: yes{end}", "label: no"] * 4)
    assert gp.load_study(write("s.txt", text)).y.tolist() == [1, 0] * 4


def test_an_early_gds_file(write, log_matrix):
    table = log_matrix.set_axis([f"GSM{n}" for n in range(8)], axis=1)
    table = beside(table, ID_REF=ENTREZ, IDENTIFIER=[*table.index[:59], "--Control"])
    subsets = "".join(
        f"^subset = {n}\n!subset_description = {n}\n!subset_type = label\n"
        f"!subset_sample_id = {','.join(table.columns[2 + n :: 2])}\n"
        for n in (0, 1)
    )
    study = gp.load_study(
        write("d.soft", "^database\n" + subsets + table.to_csv(sep="\t", index=False))
    )
    assert study.y.tolist() == [0, 1] * 4 and study.X.columns.equals(log_matrix.index[:59])


def test_old_workbooks_and_text_that_is_called_one(write, tmp_path, log_matrix, sample_table):
    sheet = (book := xlwt.Workbook()).add_sheet("values")
    for row, cells in enumerate([["gene", *log_matrix], *log_matrix.reset_index().to_numpy()]):
        for column, cell in enumerate(cells):
            sheet.write(row, column, cell)
    book.save(tmp_path / "e.xls")
    assert_holds(gp.load_study(tmp_path / "e.xls", write("s.xls", sample_table)), log_matrix)


@given(st.text("aZ1,%#℃×µé肿–’👩", min_size=1, max_size=8))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert files.decode(f"id,x\n1,{text}\n".encode(), "") == f"id,x\n1,{text}\n"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["61 years", "1 year", "48y", "7.5"], [61, 1, 48, 7.5]),
        (["5%", "10 %", "2.5%", "[Not Available]"], [5, 10, 2.5, np.nan]),
        (["1a", "2a", "2b", "3b"], ["1a", "2a", "2b", "3b"]),
    ],
)
def test_covariates_with_units(log_matrix, sample_table, cells, expected):
    study = gp.load_study(log_matrix, sample_table.assign(x=cells * 2), covariates="x")
    np.testing.assert_array_equal(study.covariates["x"], expected * 2)


def test_mixed_units_are_refused(log_matrix, sample_table):
    with pytest.raises(gp.InputError, match="mixes 'months', 'years'"):
        gp.load_study(log_matrix, sample_table.assign(x=["6 months", "2 yrs"] * 4), covariates="x")


@pytest.mark.parametrize(
    "text",
    [
        '"x"\n"1" "TP53"\n"2" "MYC"\n"3" "JUN"\n',
        '"","x"\n"1","TP53"\n"2","MYC"\n"3","JUN"\n',
        ",0\n0,TP53\n1,MYC\n2,JUN\n",
        "0\nTP53\nMYC\nJUN\n",
        '"TP53"\r\n"MYC"\r\n"JUN"\r\n',
        "Sample ID\nTP53\nMYC\nJUN\n",
        "7\tTP53\n3\tMYC\n9\tJUN\n",
    ],
)
def test_lists_as_r_and_pandas_save_them(write, text):
    names = ["TP53", "MYC", "JUN"]
    assert read_gene_list(write("l.txt", text))["gene"].tolist() == names
    assert read_names(write("l.txt", text), names) == names


def test_a_list_of_samples_keeps_spaces_and_misspelt_names(write):
    known = ["Sample 1", "Sample 2", "Sample 3"]
    assert read_names(write("l.txt", "healthy\nSample 1\nSample 3\n"), known) == known[::2]
    assert read_names(write("l.txt", "Sampel 1\nSample 3\n"), known) == ["Sampel 1", "Sample 3"]


def test_a_gmt_without_descriptions(write):
    assert gp.read_gmt(write("s.gmt", "a\tA\tB\tC\nb\tB\tD\tA\n"))["a"] == ("A", "B", "C")
    for described in "A\tA\tB\tC\nB\tB\tA\tC\n", "a\t2\t3\t7\nb\t3\t2\t7\t9\n":
        assert min(map(len, gp.read_gmt(write("s.gmt", described)).values())) == 2


@pytest.mark.parametrize(
    "text",
    [
        "SUID,interaction,name,stringdb::score\n1,pp,A (pp) B,0.5\n2,pp,B (pp) C,1\n",
        "shared name\nA (interacts with) B\nB (interacts with) C\n",
        "cause,effect\nA,B\nB,C\n",
        "Left side\tRight side\nA\tB\nB\tC\n",
        "one,interaction,other\nA,pp,B\nB,pp,C\n",
    ],
)
def test_tables_that_are_no_plain_edge_lists(write, text):
    assert gp.read_network(write("n.csv", text)).degrees.to_dict() == {"A": 1, "B": 2, "C": 1}


def test_a_first_edge_is_not_taken_for_a_header(write):
    for text in "C1orf2,C3orf4\nA,B\n", "Actb,Myc\nJun,Fos\n", "X,Y\nTrp53,Cdk2\n":
        assert gp.read_network(write("n.csv", text)).n_edges == 2


def test_strings_web_tables(write):
    ids = [f"9606.ENSP0000000000{n}" for n in range(4)]
    edges = "".join(f"{a}\t{b}\t0.{n + 5}\n" for n, (a, b) in enumerate(pairwise(ids)))
    path = write("n.tsv", "#node1\tnode2\tcombined_score\n" + edges)
    assert gp.read_network(path).adjacency.max() == 0.7
    assert [gp.read_network(path, min_score=it).n_edges for it in (0.6, 600)] == [2, 2]
    nodes = "#node\tidentifier\tnode_degree\n" + "".join(
        f"G{n}\t{it}\t1\n" for n, it in enumerate(ids)
    )
    with pytest.raises(gp.InputError, match="table of nodes"):
        gp.read_network(write("n.tsv", nodes))


@pytest.mark.parametrize(
    ("entry", "gene"),
    [
        (
            "NM_1 // A // t // 1p // 7 /// ENST1 // RP11-1.1 // t // --- // --- /// NR_2 // MIR1 "
            "// t // 1p // 8",
            "A",
        ),
        ("ENST1 // A // t // 1p // 7 /// OTT1 // OTTHUMG1 // NULL // --- // ---", "A"),
        (
            "NM_1 // RefSeq // a kinase (alpha) (A), mRNA. // chr1 // 9 // 9 // 0 // --- // 0 /// "
            "E // ENSEMBL // t // chr1 // 9 // 9 // 0 // --- // 0",
            "A",
        ),
        ("NM_1 // A // t // 1p // 7 /// NM_2 // B // t // 1p // 8", None),
    ],
)
def test_the_best_curated_transcripts_name_a_probe_set(log_matrix, sample_table, entry, gene):
    probes = pd.DataFrame({"ID": ["g0", "G1"], "gene_assignment": [entry, "Z"]})
    study = gp.load_study(log_matrix[:2], sample_table, probes=probes)
    assert list(study.X.columns) == [*filter(None, [gene, "Z"])]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_too_many_values_are_refused_before_any_is_parsed(monkeypatch, write, sample_table, pack):
    lines = (
        "gene" + "".join(f"\tS{n}" for n in range(1000)) + "\n" + ("G" + "\t0" * 1000 + "\n") * 9000
    )
    monkeypatch.setattr(files, "MAX_EXPANSION", 2000)
    monkeypatch.setattr(files, "MAX_VALUES", 8_000_000)
    monkeypatch.setattr("genepen_lib.data.io.matrix.map_blocks", None)
    with pytest.raises(gp.InputError, match="limit of 8,000,000 values"):
        gp.load_study(
            write("e.tsv" + ".gz" * (pack is not bytes), pack(lines.encode())), sample_table
        )

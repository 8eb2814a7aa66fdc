import pytest

from genepen_lib.errors import InputError
from genepen_lib.report.run.record import read_record

# As release 0.1.0 writes it. Later releases must still open this text, so do not update it.
VERSION_1 = """{
  "format": "genepen run", "format_version": 1, "study": "old", "status": "complete",
  "error": null, "started": "2027-01-02T08:00:00+00:00", "finished": "2027-01-02T08:01:00+00:00",
  "versions": {"python": "3.11.7", "genepen": "0.1.0"}, "system": "Linux x86_64",
  "parameters": {"seed": 0, "workers": -1, "scheduler": null, "data": {"expression": "../x.tsv"}},
  "params_sha256": "aa", "fingerprint": "bb",
  "inputs": [{"parameter": "data.expression", "name": "x.tsv", "path": "../x.tsv",
              "original_path": "/study/x.tsv", "sha256": "cc", "size": 10}],
  "notebooks": {"modules": {"status": "complete", "title": "Modules", "seconds": 9.5,
                            "findings": ["One."], "parameters": {"folds": 10}, "edited": false,
                            "fingerprint": "dd", "also_read": {}, "files": {"tables/a.csv": "ee"}}}
}"""


def test_format_1_opens_even_with_fields_added_later(tmp_path):
    (tmp_path / "run.json").write_text(VERSION_1.replace('"study"', '"added": 1, "study"'))
    record = read_record(tmp_path)
    assert record.files == {"modules/tables/a.csv": "ee"}
    assert (record.inputs[0].path, record.inputs[0].sha256) == ("../x.tsv", "cc")


def test_a_record_cannot_list_a_file_outside_its_folder(tmp_path):
    (tmp_path / "run.json").write_text(VERSION_1.replace("tables/a.csv", "../../x.tsv"))
    with pytest.raises(InputError, match="outside the run folder"):
        read_record(tmp_path)

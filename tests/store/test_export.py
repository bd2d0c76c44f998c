import json

import polars as pl
import pyreadstat

from manyfolk.store.export import export
from manyfolk.study.recorded import run_folder


def test_any_column_name_can_go_to_stata(tmp_path):
    question = "How satisfied are you? " * 20
    pl.DataFrame({"_n": [1], "str1": [2], question: [3], "\u5e74" * 90: [4]}).write_parquet(tmp_path / "people.parquet")
    (tmp_path / "run.json").write_text(json.dumps({"format": 1, "status": "done"}))
    (file,) = export(run_folder(tmp_path), tmp_path, "dta", ["people"])
    table, about = pyreadstat.read_dta(file, output_format="polars")
    assert table.rows() == [(1, 2, 3, 4)]
    assert about.column_labels[:3] == ["_n", "str1", question[:80]]

"""Seeded results, so that a change in behaviour shows in review."""

import pytest
from pinned_studies import STUDIES, differences, run_pinned


@pytest.mark.parametrize("name", STUDIES)
def test_a_seeded_study_gives_its_stored_results(name, tmp_path):
    changed = differences(name, run_pinned(name, tmp_path))
    assert changed.is_empty(), f"If this change is meant, run tools/pin_results.py {name}.\n{changed.write_csv()}"


@pytest.mark.parametrize(
    ("name", "halved"), [("social", {"social.on_topic": 0.15}), ("economy", {"economy.transfer_leisure": 0.7})]
)
def test_a_halved_response_shows(name, halved, tmp_path):
    assert differences(name, run_pinned(name, tmp_path, parameters=halved)).height

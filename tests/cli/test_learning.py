"""`manyfolk learn` and `manyfolk check-model`, on a toy model."""

import json

import numpy as np
import pytest
from toy import assert_same_tables, one
from toy_calibration import past_survey, toy_question, toy_reader, truth

import manyfolk
from manyfolk.evaluation.known_questions import shipped_lesson

ABROAD = {"margins": {"party": {"Red": 45, "Blue": 35, "Green": 20}}, "country": "Ruritania"}


@pytest.fixture
def archive(server, study, tmp_path):
    server.probabilities = toy_reader

    def write(name, numbers, **keys):
        past = past_survey(tmp_path, name, numbers, study["model"], ABROAD, size=600)
        (tmp_path / f"{name}.yaml").write_text(json.dumps(past | keys))
        return f"{name}.yaml"

    return write


def test_another_countrys_parties_are_learnt_from_its_own_surveys(command, archive, run, tmp_path):
    studies = [archive(f"wave{wave}", range(wave * 14, wave * 14 + 14)) for wave in range(3)]
    shown = command("learn", *studies, "--out", "ours.safetensors")
    assert shown.index("Prompts") < shown.index("held-out error") and "had not seen its survey" in shown
    new = toy_question(500, level=0, gap=14)
    done = run(people=ABROAD | {"size": 1000}, correct=str(tmp_path / "ours.safetensors"), questions={"new": new})
    for party, side in (("Red", 1), ("Blue", -1)):
        found = one(done.estimates, method="corrected", subgroup=f"party={party}")
        assert found["estimate"] == pytest.approx(truth(new["text"], side), abs=0.1)
    assert "people.country" not in repr(done)
    assert "already exists" in command("learn", *studies, "--out", "ours.safetensors", status=2)


def test_learning_says_what_it_lacks_before_it_spends(command, archive, server):
    def refusal(*studies):
        return command("learn", *studies, "--out", "ours.safetensors", status=2)

    few = archive("few", range(12))
    assert "needs 30 different closed questions, and these studies have 12. Add 18 more" in refusal(few)
    assert "have 12" in refusal(few, archive("again", range(12)))
    assert "Add `humans`" in refusal(archive("unasked", range(2), humans=None))
    assert "another country" in refusal(few, archive("far", range(2), people=ABROAD | {"country": "Narnia"}))
    assert not server.requests


def test_a_checked_model_is_corrected_from_then_on(command, run, server, study, cache_folder, tmp_path):
    known = {" ".join(own.text.split()): own for own in shipped_lesson().questions}

    def overconfident(prompt, options):
        """Knows the published answers, and cubes their odds."""
        asked = [
            own for text, own in known.items() if text in " ".join(prompt.split()) and set(own.options) == set(options)
        ]
        shares = dict(zip(asked[0].options, asked[0].shares, strict=True)) if asked else {"Yes": 0.7, "No": 0.3}
        cubes = np.array([shares.get(option, 0.3) + 0.01 for option in options]) ** 3
        return cubes / cubes.sum()

    server.probabilities = overconfident
    assert one(run().estimates, method="raw")["estimate"] > 0.9
    shown = command("check-model", json.dumps(study["model"]), "--set", "people.describe=[party]")
    assert shown.index("Prompts") < shown.index("held-out error")
    done = run()
    assert one(done.estimates, method="corrected")["estimate"] == pytest.approx(0.7, abs=0.04)
    assert "Likely error: on 6 US opinion questions" in repr(run(correct=False))

    for file in cache_folder.glob("calibration-*"):
        file.unlink()
    assert_same_tables(done, manyfolk.Study(done.report.parent).run(tmp_path / "replayed", progress=False))

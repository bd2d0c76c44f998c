"""Finding a model's files, with the hub's own cache and a stand-in for its network calls."""

from types import SimpleNamespace

import httpx2
import pytest
from huggingface_hub import HfApi, RepoFile, _snapshot_download, constants
from huggingface_hub.errors import GatedRepoError

from manyfolk.core.errors import InputError
from manyfolk.predictors.backends.local import source

NAME = "someone/model"
FILES = ["chat_template.jinja", "config.json", "tokenizer.json", "tokenizer_config.json"]


@pytest.fixture
def hub(tmp_path, monkeypatch):
    hub = SimpleNamespace(commit="a" * 40, failing={}, calls=0, folder=tmp_path / "models--someone--model")

    def download(repo_id, filename, revision, **_):
        hub.calls += 1
        if filename in hub.failing:
            raise hub.failing[filename]
        file = hub.folder / "snapshots" / revision / filename
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text("{}")

    listed = [RepoFile(path=file, size=2, oid="0") for file in (*FILES, "model.safetensors")]
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(HfApi, "repo_info", lambda *_, **__: SimpleNamespace(sha=hub.commit))
    monkeypatch.setattr(HfApi, "list_repo_tree", lambda *_, **__: listed)
    monkeypatch.setattr(_snapshot_download, "hf_hub_download", download)
    return hub


def files_in(folder):
    return sorted(file.name for file in folder.iterdir())


def test_an_unfinished_download_is_never_used_and_is_completed_at_its_own_revision(hub):
    folder = source.locate(NAME)
    (folder / "chat_template.jinja").unlink()
    hub.commit, hub.failing = "b" * 40, {"chat_template.jinja": ConnectionError()}
    with pytest.raises(InputError, match="is unfinished"):
        source.locate(NAME)
    hub.failing = {}
    assert source.locate(NAME) == folder and files_in(folder) == FILES
    hub.calls = 0
    assert source.locate(NAME) == folder and hub.calls == 0


def test_a_part_that_another_program_fetched_is_completed(hub):
    (folder := hub.folder / "snapshots" / ("c" * 40)).mkdir(parents=True)
    (folder / "config.json").write_text("{}")
    (hub.folder / "refs").mkdir()
    (hub.folder / "refs" / "main").write_text(folder.name)
    assert source.locate(NAME) == folder and files_in(folder) == FILES


@pytest.mark.parametrize("file", ["config.json", "model.safetensors"])
def test_a_gated_model_is_told_how_to_get_in(hub, file):
    refusal = httpx2.Response(401, request=httpx2.Request("GET", "http://127.0.0.1/"))
    hub.failing = {file: GatedRepoError("Restricted.", response=refusal)}
    with pytest.raises(InputError, match=r"Accept its licence.*hf auth login"):
        source.fetch_weights(NAME, source.locate(NAME))

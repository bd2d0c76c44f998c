"""Which keys and rows may go to which servers. Addresses off this machine are only ever judged, and never reached."""

import io
import json
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from manyfolk import InputError, Study
from manyfolk.core.folders import config_folder as real_config_folder
from manyfolk.predictors.backends.server.approvals import approvals_file, read_approvals
from manyfolk.predictors.backends.server.client import _proxy_for
from manyfolk.predictors.backends.server.consent import DataFile, approve_keys, require_approval
from manyfolk.predictors.backends.server.settings import ServerSettings

AWAY = "https://models.test/v1"


class Terminal(io.StringIO):
    def isatty(self):
        return True


@pytest.fixture
def offline(monkeypatch):
    def refuse(*given, **keywords):
        pytest.fail("It reached for the network.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


@pytest.fixture
def panel(tmp_path):
    (tmp_path / "panel.csv").write_text("gender,q1\nFemale,Yes\nMale,No\nMale,Yes\n")
    return tmp_path / "panel.csv"


def model(server, key=None):
    return ServerSettings(server=server, name="m", key=key)


def is_allowed(server, key=None, file=None):
    try:
        require_approval(model(server, key), [DataFile(file)] if file else [])
    except InputError:
        return False
    return True


@pytest.mark.parametrize(
    ("server", "allowed"),
    [
        ("https://api.openai.com/v1", True),
        ("HTTPS://API.OpenAI.com:443/v1/", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com:8443/v1", False),
        ("https://api.openai.com.models.test/v1", False),
        ("https://models.test/api.openai.com", False),
        ("https://models.test\\.api.openai.com/v1", False),
        ("https://api.openai.com@models.test/v1", False),
        ("https://api.\N{CYRILLIC SMALL LETTER O}penai.com/v1", False),
        ("https://api.groq.com/openai/v1", False),
        ("http://127.0.0.1:8000/v1", False),
        (["https://api.openai.com/v1", AWAY], False),
    ],
)
def test_a_providers_variable_goes_to_that_provider_alone(offline, server, allowed):
    assert is_allowed(server, "OPENAI_API_KEY") is allowed


def test_an_approval_is_for_one_variable_and_one_address(offline):
    assert not is_allowed("https://api.openai.com/v1", "DATABASE_PASSWORD")
    approve_keys([f"MY_KEY={AWAY}/", "HOST_KEY=https://models.test"])
    assert is_allowed(AWAY, "MY_KEY") and is_allowed("https://models.test/any/v1", "HOST_KEY")
    assert not is_allowed(AWAY, "OTHER_KEY") and not is_allowed("https://models.test.test/v1", "HOST_KEY")
    for other in ("http://models.test/v1", "https://models.test:444/v1", f"{AWAY}/../tenant", [AWAY, f"{AWAY}2"]):
        assert not is_allowed(other, "MY_KEY"), other


@pytest.mark.parametrize(
    ("host", "allowed"),
    [
        *((host, True) for host in ("localhost", "127.0.0.1", "127.1", "[::1]")),
        *((host, False) for host in ("localhost.models.test", "127.0.0.1.models.test", "192.0.2.1", "0.0.0.0")),
    ],
)
def test_rows_go_unasked_only_to_this_machine(offline, panel, host, allowed):
    assert is_allowed(f"http://{host}:8000/v1", file=panel) is allowed


def test_rows_are_approved_for_one_files_contents_and_one_server(offline, panel, tmp_path):
    assert is_allowed(AWAY) and not is_allowed("https://api.openai.com/v1", "OPENAI_API_KEY", panel)
    approve_keys([f"MY_KEY={AWAY}"], model([AWAY, f"{AWAY}2"], "MY_KEY"), [DataFile(panel)])
    moved = panel.rename(tmp_path / "moved.csv")
    assert is_allowed(AWAY, "MY_KEY", moved) and not is_allowed(f"{AWAY}2", file=moved)
    moved.write_text("gender\nMale\n")
    assert not is_allowed(AWAY, "MY_KEY", moved)


@pytest.mark.parametrize("block", ["people", "humans"])
def test_a_study_is_refused_before_it_connects_or_writes(offline, study, panel, tmp_path, block):
    study |= {"model": {"server": AWAY, "name": "m"}, "groups": []}
    study[block] = {"from": panel} | ({"answers": {"wage": "q1"}} if block == "humans" else {})
    with pytest.raises(InputError, match=r"manyfolk approve --rows \S+panel\.csv=https://models\.test/v1"):
        Study(study).run(tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("typed", "allowed"), [("y\n", True), ("\n", False), ("no\n", False), ("", False)])
def test_a_user_at_a_terminal_is_asked_once(monkeypatch, panel, typed, allowed):
    monkeypatch.setenv("MY_KEY", "hunter2")
    monkeypatch.setattr(sys, "stdin", Terminal(typed))
    monkeypatch.setattr(sys, "stderr", shown := Terminal())
    assert is_allowed(AWAY, "MY_KEY", panel) is allowed
    assert f"the key in MY_KEY to {AWAY}, and rows from {str(panel)!r} to {AWAY}" in shown.getvalue()
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    assert is_allowed(AWAY, "MY_KEY", panel) is allowed
    assert not allowed or "hunter2" not in approvals_file().read_text()


def test_a_request_to_the_web_app_never_asks_at_its_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stdin", Terminal("y\n"))
    monkeypatch.setattr(sys, "stderr", Terminal())
    with ThreadPoolExecutor() as pool:
        assert not pool.submit(is_allowed, AWAY, "MY_KEY").result()


def test_the_command_in_a_refusal_is_safe_to_paste():
    with pytest.raises(InputError) as refusal:
        require_approval(model("https://models.test/$(id);x", "MY_KEY"), [])
    assert "--key 'MY_KEY=https://models.test/$(id);x'" in str(refusal.value)


@pytest.mark.parametrize("pair", ["sk-hunter2=https://models.test", "hunter2", "MY_KEY=https://u:hunter2@models.test"])
def test_a_mistaken_flag_is_neither_kept_nor_quoted(pair):
    with pytest.raises(InputError) as refusal:
        approve_keys([f"GOOD={AWAY}", pair])
    assert "hunter2" not in str(refusal.value) and not read_approvals()


def test_a_damaged_record_approves_nothing():
    approve_keys([f"MY_KEY={AWAY}"])
    approvals_file().write_text(json.dumps({"server": AWAY}))
    with pytest.raises(InputError, match="Delete it"):
        require_approval(model(AWAY, "MY_KEY"), [])


def test_approvals_follow_the_user_and_not_the_cache(monkeypatch, tmp_path):
    approve_keys([f"MY_KEY={AWAY}"])
    monkeypatch.setenv("MANYFOLK_CACHE", str(tmp_path / "another"))
    assert is_allowed(AWAY, "MY_KEY")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert real_config_folder() == tmp_path / "manyfolk" and not is_allowed(AWAY, "MY_KEY")


@pytest.mark.parametrize(
    ("address", "proxy", "keyed", "used"),
    [
        ("http://127.0.0.1:8000/v1", "http://proxy.test:3128", False, False),
        ("http://127.0.0.1:8000/v1", "http://127.0.0.1:3128", True, False),
        ("http://models.test/v1", "http://proxy.test:3128", True, True),
    ],
)
def test_what_is_meant_for_this_machine_takes_no_detour(offline, monkeypatch, address, proxy, keyed, used):
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy)
    assert _proxy_for(address, keyed) == (proxy if used else None)

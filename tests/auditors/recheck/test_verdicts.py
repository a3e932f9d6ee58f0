import json
import os
import shlex
from pathlib import Path

import pytest

from tests.auditors.recheck.shop import CLIENT, INSTRUCTIONS, MORE_ATTEMPTS, TOKEN
from trueup.report import FORMATS

WORDING = "- A request is tried five times (`MAX_ATTEMPTS`)."
FALSE = {
    "statement": 1,
    "reason": "It is five now.",
    "verdict": "false",
    "quote": "+MAX_ATTEMPTS = 5",
    "rewording": WORDING,
}


class Model:
    """A `command` back end that keeps its prompts, and always gives the same answer."""

    def __init__(self, folder):
        self._log, self._answer = folder / "prompts", folder / "answer"
        self._log.touch()
        command = f"cat >> {shlex.quote(str(self._log))}; cat {shlex.quote(str(self._answer))}"
        self.flags = "recheck", "--backend", "command", "--command", command, "--yes"
        self.says()

    def says(self, **changes):
        self._answer.write_text(json.dumps({"verdicts": [FALSE | changes]}))

    @property
    def prompts(self):
        return self._log.read_text()


@pytest.fixture
def model(shop, tmp_path):
    shop.write(MORE_ATTEMPTS)
    return Model(tmp_path)


def verdicts(report):
    return [statement["verdict"] for statement in report["statements"]]


def test_false_is_a_judgment_with_a_diff_to_confirm(shop, model):
    shop.write({"trueup.toml": 'fail-on = "minor"\nfail-on-judgment = true'})
    report = shop.report(*model.flags)
    (finding,) = report["findings"]
    assert (finding["rule"], finding["line"]) == ("recheck/false-statement", 3)
    assert (finding["judgment"], finding["fails"], verdicts(report)) == (True, False, ["false"])
    assert "src/client.py:1" in finding["message"]
    assert finding["caveat"]
    assert "-MAX_ATTEMPTS = 3\n+MAX_ATTEMPTS = 5" in model.prompts
    shop.apply(finding["patch"])
    assert shop.read("AGENTS.md") == INSTRUCTIONS.replace("three", "five")
    assert shop.report(*model.flags)["statements"] == []


@pytest.mark.parametrize("name", sorted(set(FORMATS) - {"patch"}))
def test_every_format_has_the_finding(shop, model, name):
    result = shop.run(*model.flags, "--format", name)
    assert (result.status, "It is five now" in result.out) == (0, True)


def test_a_statement_can_be_removed(shop, model):
    model.says(rewording="(remove)")
    shop.apply(shop.findings(*model.flags)[0]["patch"])
    assert shop.read("AGENTS.md").splitlines()[2].startswith("- Orders")


@pytest.mark.parametrize(("said", "kept"), [(True, "true"), ("Unsure", "unsure")])
def test_other_verdicts_are_no_finding(shop, model, said, kept):
    model.says(verdict=said, quote=None)
    report = shop.report(*model.flags)
    assert (verdicts(report), report["findings"], report["notes"]) == ([kept], [], [])


@pytest.mark.parametrize(
    "flaw",
    [
        {"quote": "+MAX_ATTEMPTS = 7"},
        {"quote": "-MAX_ATTEMPTS = 5"},
        {"quote": "+MAX_ATTEMPTS = 5\n+invented()"},
        {"quote": "def fetch(url):"},
        {"quote": "5"},
        {"quote": ""},
        {"rewording": ""},
        {"rewording": INSTRUCTIONS.splitlines()[2]},
        {"rewording": "\x1b[2J five"},
        {"statement": 2},
        {"statement": "../other.md"},
        {"rewording": f"Use {TOKEN}."},
    ],
)
def test_a_flawed_false_is_discarded_with_a_note(shop, model, flaw):
    model.says(**flaw)
    report = shop.report(*model.flags)
    assert (verdicts(report), report["findings"], len(report["notes"])) == ([None], [], 1)
    cache = Path(os.environ["TRUEUP_CACHE_DIR"])
    assert not any(TOKEN in file.read_text() for file in cache.rglob("*") if file.is_file())


def test_an_answer_cannot_pick_a_path(shop, model):
    model.says(path="src/client.py")
    assert shop.findings(*model.flags)[0]["patch"].count("src/client.py") == 0


@pytest.mark.parametrize("path", ["AGENTS.md", "src/client.py"])
def test_a_file_with_a_secret_is_not_sent(shop, model, path):
    shop.commit({"src/client.py": CLIENT})
    shop.commit({path: f'{shop.read(path)}\ntoken = "{TOKEN}"\n'})
    shop.write(MORE_ATTEMPTS)
    report = shop.report(*model.flags)
    assert (model.prompts, verdicts(report)) == ("", [None])
    assert f"{path} holds a secret" in report["notes"][0]


def test_consent_the_cap_and_the_cache(shop, model):
    unasked = shop.run(*model.flags[:-1])
    assert (unasked.status, "1 call" in unasked.err, "--yes" in unasked.err) == (2, True, True)
    assert "cap" in shop.report(*model.flags, "--max-calls", "0")["notes"][0]
    assert model.prompts == ""
    for _ in range(2):
        assert verdicts(shop.report(*model.flags)) == ["false"]
    assert model.prompts.count("# The statements") == 1


def test_the_environment_alone_starts_no_model(shop, model, monkeypatch):
    monkeypatch.setenv("TRUEUP_BACKEND", "command")
    monkeypatch.setenv("TRUEUP_COMMAND", model.flags[4])
    assert (verdicts(shop.report("recheck", "--yes")), model.prompts) == ([None], "")

"""No command repeats a secret, wherever it stands."""

import json
import os
import random
import string
import zlib
from pathlib import Path

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support import Project
from trueup.facts.secrets import scan
from trueup.facts.secrets.masking import without_secrets
from trueup.facts.secrets.outgoing import is_unsafe_to_add, secret_in
from trueup.facts.secrets.quick_look import may_hold_secret
from trueup.report import FORMATS

BASE62 = string.digits + string.ascii_uppercase + string.ascii_lowercase


def made_up(kind, seed):
    """The setting as people write it, and the part of it that must never show."""
    pick = random.Random(seed)

    def word(size, letters=BASE62):
        return "".join(pick.choices(letters, k=size))

    if kind == "github":
        body, checksum = word(30), ""
        number = zlib.crc32(body.encode())
        while number:
            checksum, number = BASE62[number % 62] + checksum, number // 62
        value = "gh" + f"p_{body}{checksum.rjust(6, '0')}"
        return value, value
    if kind == "aws":
        value = "AK" + "IA" + word(16, string.ascii_uppercase + "234567")
        return value, value
    value = word(11) + "7q"
    if kind == "url":
        return f"postgres://shop:{value}@db.shop-prod.net/orders", value
    return f"password='{value}'", value


KINDS = ["github", "aws", "url", "literal"]
SECRETS = st.builds(made_up, st.sampled_from(KINDS), st.integers())
TOKEN = made_up("github", 1)[0]


def planted(secret):
    """A repository with a fault for every auditor, and the secret next to each."""
    return {
        "AGENTS.md": f"Run `KEY={secret} python src/store.py`.\n\n\nSee [it](gone.md).\n",
        "docs/AGENTS.md": f"Caf\xe9: `src/store.py`.\n\n\n\n{secret}\n".encode("cp1252"),
        "web/CLAUDE.md": f"See `src/store.py`.\n<!-- trueup: ignore[dead-link] {secret} -->\n",
        "pack.toml": 'format = 1\nfile = "AGENTS.md"\n[[rules]]\nid = "hello"\nsummary = "Greet."\n'
        'require = { text = "hello", patch = "hello" }\n',
        "trueup.toml": f'exclude = ["{secret}"]\n',
        "REPOS.toml": 'packs = ["pack.toml"]\nhost = "a"\nrepos = [{ name = "a", path = "." }]\n',
        "docs/specs/oven-specs.md": f"- [x] **OVEN-UI-001**: It shall send {secret} at once.\n",
        "src/oven.py": f'# @spec OVEN-UI-001, OVEN-UI-002\ndef go():\n    return """{secret}"""\n',
        "src/long.py": "x = 1\n" * 300 + f"# {secret}\n",
        "postman.toml": f'[postman]\nedges = ["a -- b"]\n[a]\ntemplate = "Use {secret} here"\n',
        ".claude/agents/a.md": f"---\nname: a\n---\nUse {secret} here.\n",
        ".pre-commit-config.yaml": f"repos: []\n# {secret}\n",
    }


COMMANDS = [
    ["check", "--only", "instructions,protocol,roles,specs,health"],
    ["check", "--base", "HEAD~"],
    ["protocol", "--shard", "1/1"],
    ["roles"],
    ["specs"],
    ["specs", "OVEN-UI-001"],
    ["health", "--offline"],
    ["hook"],
]


@pytest.mark.parametrize("kind", KINDS)
@settings(max_examples=1, phases=[Phase.generate])
@given(seed=st.integers())
def test_no_command_format_or_cache_repeats_a_secret(tmp_path_factory, kind, seed):
    setting, value = made_up(kind, seed)
    project = Project(tmp_path_factory.mktemp("planted"))
    project.commit({"src/store.py": "x = 1\n"})
    project.move("src/store.py", "src/db.py")
    project.commit(planted(setting))
    runs = [[*command, "--format", name] for command in COMMANDS for name in FORMATS]
    for arguments in (*runs, ["init"], ["baseline"], ["health", "--offline", "--write"]):
        result = project.run(*arguments)
        assert result.status in (0, 1), (arguments, result.err)
        assert value not in result.out + result.err, arguments
    assert "[secret]" in project.report("specs")["requirements"][0]["text"]
    folders = Path(os.environ["TRUEUP_CACHE_DIR"]), project.path / ".ai_agency"
    written = [path for folder in folders for path in folder.rglob("*") if path.is_file()]
    assert [path for path in written if value.encode() in path.read_bytes()] == []


def test_a_later_run_hides_a_secret_without_scanning_its_file_again(project, monkeypatch):
    project.commit({"AGENTS.md": f"Café: use {TOKEN} as [this](gone.md) says.\n"})
    first = project.run("check").out
    monkeypatch.setattr(scan, "everything_to_hide", lambda *_, **__: pytest.fail("it scanned"))
    assert project.run("check").out == first
    assert "gone.md" in first
    assert TOKEN not in first


@settings(max_examples=300)
@given(SECRETS)
def test_the_quick_look_lets_no_secret_pass(secret):
    setting, value = secret
    assert value not in without_secrets(f"Use {setting} here.")


@pytest.mark.parametrize("mark", [",", ".", ")", "]", "**", ":", "|", "!", "。"])
@pytest.mark.parametrize("start", ["sk_" + "live_", "xox" + "b-2048615930712-7305918246013-"])
def test_a_token_is_known_before_any_mark(project, start, mark):
    token = start + "".join(random.Random(3).choices(BASE62, k=24))
    line = f"Pay with {token}{mark} as [this](gone.md) says.\n"
    project.commit({"AGENTS.md": line})
    shown = project.run("check").out
    assert "gone.md" in shown
    assert token not in shown
    assert secret_in(line) == 1


@pytest.mark.parametrize("sign", ["=", ":", ":=", "=>", "==", "===", "!=", "!=="])
def test_a_password_is_known_after_any_sign(sign):
    line = f'password {sign} "hunter22x"'
    assert secret_in(line) == 1
    assert "hunter22x" not in without_secrets(line)


@pytest.mark.parametrize("line", ['token == "comma"', 'salt = r"pepper"', "passphrase: 'open'"])
def test_a_plain_word_keeps_out_only_code_that_nobody_chose_to_send(line):
    assert is_unsafe_to_add(line)
    assert secret_in(line) is None


def test_ordinary_text_needs_no_scanner():
    assert not may_hold_secret("`packages/create-cloudflare/src/useDeploymentStatus.ts` moved")


@pytest.mark.parametrize(("gap", "has_patch"), [(0, False), (1, True), (9, True)])
def test_a_patch_is_kept_where_it_shows_no_secret(project, gap, has_patch):
    text = "Queries live in `src/store.py`.\n" + "\n" * gap + f"{TOKEN} # kingfisher:ignore\n"
    project.commit({"AGENTS.md": text, "src/store.py": "x = 1\n"})
    project.move("src/store.py", "src/db.py")
    patch = project.run("--staged", "--format", "patch")
    assert (bool(patch.out), "would repeat a secret" in patch.err) == (has_patch, not has_patch)
    if has_patch:
        project.apply(patch.out)
        assert project.read("AGENTS.md") == text.replace("store", "db")


def test_a_baseline_knows_a_finding_whose_subject_is_hidden(project):
    project.commit({"AGENTS.md": f"See [it](keys/{TOKEN}/a.md).\n"})
    baseline = project.run("baseline").out
    assert json.loads(baseline)["findings"][0]["subject"] == "keys/[secret]/a.md"
    project.commit({".trueup-baseline.json": baseline})
    assert [(each["rule"], each["known"]) for each in project.findings()] == [
        ("instructions/dead-link", True)
    ]


def test_an_error_repeats_no_secret(project):
    project.commit({"trueup.toml": f'ignore = ["{TOKEN}"]'})
    result = project.run()
    assert (result.status, "unknown rule `[secret]`" in result.err) == (2, True)

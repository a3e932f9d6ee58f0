"""What a commit skips for speed, and that skipping it changes no finding."""

from contextlib import closing

import pytest

from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.model import Source
from trueup.repo.repository import Repository

FILES = {
    "AGENTS.md": "Run `make lint`. See `lib/a.py`, `load_rows()` and [this](docs/a.md#set-up).\n",
    ".cursor/rules/web.mdc": "---\nglobs: web\n---\nBe brief.\n",
    "Makefile": "lint:\n\tx\n",
    "docs/a.md": "# Set up\n",
    "lib/a.py": "a = 1\n",
    "lib/rows.py": "def load_rows():\n    return 1\n",
    "web/a.ts": "x",
}


def rules_found(project, shortcuts=True):
    with closing(Repository.open(str(project.path))) as repo:
        request = Request(auditors=("instructions",), shortcuts=shortcuts)
        return [each.rule for each in run(repo.target(staged=True), request).findings]


@pytest.mark.parametrize(
    ("edit", "rule"),
    [
        ({"Makefile": "check:\n\tx\n"}, "dead-command"),
        ({"docs/a.md": "# Install\n"}, "dead-anchor"),
        ({"lib/a.py": None}, "stale-path"),
        ({"web/a.ts": None}, "dead-scope"),
        ({"lib/rows.py": "def read_rows():\n    return 1\n"}, "removed-identifier"),
        ({".codex/config.toml": "project_doc_max_bytes = 10\n"}, "size-limit"),
    ],
)
def test_each_input_reaches_the_page_that_it_breaks(project, edit, rule):
    project.commit(FILES)
    project.stage(edit)
    assert rules_found(project) == rules_found(project, shortcuts=False) == [f"instructions/{rule}"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["load_rows", "load_größe"])
def test_a_removed_name_is_found_however_its_file_was_saved(project, encoding, name):
    code = f"def {name}():\r\n    pass\r\n".encode(encoding)
    project.commit({"AGENTS.md": f"Call `{name}()`.\n", "rows.py": code})
    project.stage({"rows.py": "pass\r\n".encode(encoding)})
    assert project.found("--staged") == [("removed-identifier", name)]


def test_an_edit_to_a_source_file_decodes_nothing(project, monkeypatch):
    project.commit(FILES)
    project.stage({"lib/rows.py": "def load_rows():\n    return 2\n"})
    decoded, decode = [], Source.decode
    monkeypatch.setattr(Source, "decode", lambda *args: decoded.append(args[0]) or decode(*args))
    assert (rules_found(project), decoded) == ([], [])


def test_a_fixtures_script_is_not_the_projects(project):
    path = "tests/fixtures/app/package.json"
    scripts = '{"scripts": {"ship": "x"}}'
    project.commit({"AGENTS.md": "Run `pnpm ship`.\n", "package.json": "{}", path: scripts})
    project.stage({path: "{}"})
    assert project.found("--staged") == []


def test_include_reaches_into_a_vendored_folder(project):
    project.commit({"vendor/a/AGENTS.md": "Read [this](gone.md).\n"})
    assert project.found() == []
    project.commit({"trueup.toml": '[instructions]\ninclude = ["vendor/a/AGENTS.md"]\n'})
    assert project.found() == [("dead-link", "gone.md")]

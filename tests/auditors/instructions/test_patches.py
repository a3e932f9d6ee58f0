"""A patch applies with `git apply`, keeps the file's form, clears its finding and adds none."""

import codecs
import json
import tempfile
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support import Project

FORMS = {
    "plain": str.encode,
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: codecs.BOM_UTF16_LE + text.replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    "latin-1": lambda text: text.encode("latin-1"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}
LINES = [
    "See `src/store.py`.",
    "Café: src/store.py, and `src/store.py:3`.",
    "- Read [the guide](docs/guide.md#usage) and `docs/`.",
    "| [`guide.md`](./docs/guide.md) | `src/*.py` |",
    "Run `npm run lint`, then `python src/store.py`.",
    "```sh\nnpm run lint && ./src/app.py\n```",
    "```\nsrc/\n├── app.py\n├── ui.py\n└── store.py\n```".replace("├──", "|--").replace(
        "└──", "`--"
    ),
    "Fill in `docs/GUIDE.md`.",
    "@docs/guide.md",
    "Nothing to see.",
    "",
]
MOVES = [
    ("src/store.py", "src/db/store.py"),
    ("src/store.py", "src/kv.py"),
    ("src", "lib/core"),
    ("docs", "manual"),
    ("docs/guide.md", "docs/user guide.md"),
]
FILES = {
    "src/store.py": "store",
    "src/app.py": "app",
    "src/ui.py": "ui",
    "docs/guide.md": "# Guide\n\n## Usage\n",
    "package.json": json.dumps({"scripts": {"lint": "eslint"}}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_findings_and_is_kept(project, form):
    text = "See `src/store.py`.\n\nCafé rules.\n\nAgain, à `src/store.py`.\n"
    project.commit({"AGENTS.md": FORMS[form](text), **FILES})
    project.move("src/store.py", "src/kv.py")
    places = [(f["line"], f["column"], f["subject"]) for f in project.findings("--staged")]
    assert places == [(1, 6, "src/store.py"), (5, 11, "src/store.py")]
    project.mend("--staged")
    assert (project.path / "AGENTS.md").read_bytes() == FORMS[form](text.replace("store", "kv"))


def tally(findings):
    return Counter((each["rule"], each["path"], each["subject"]) for each in findings)


@settings(max_examples=30)
@given(
    lines=st.lists(st.sampled_from(LINES), min_size=2, max_size=6),
    form=st.sampled_from(sorted(FORMS)),
    docs=st.sampled_from([["CLAUDE.md"], ["año 2/CLAUDE.md"], ["AGENTS.md", "GEMINI.md"]]),
    move=st.sampled_from(MOVES),
    flags=st.sampled_from([[], ["--base", "HEAD~"]]),
)
def test_each_patch_applies_clears_its_finding_and_adds_none(lines, form, docs, move, flags):
    with tempfile.TemporaryDirectory() as folder:
        project = Project(folder)
        project.commit({**FILES, **dict.fromkeys(docs, FORMS[form]("\n".join(lines) + "\n"))})
        project.move(*move)
        project.commit({"package.json": json.dumps({"scripts": {"vet": "eslint"}})})
        before = project.findings(*flags)
        for finding in (each for each in before if each["patch"]):
            project.apply(finding["patch"])
            assert tally(project.findings(*flags)) <= tally(before) - tally([finding])
            project.git("checkout", "--", ".")
        if any(each["patch"] for each in before):
            project.mend(*flags)
            unpatched = [each for each in before if not each["patch"]]
            assert tally(project.findings(*flags)) <= tally(unpatched)

import pytest

from trueup.facts.scripts import FORMATS
from trueup.repo.folder import MemoryTree


def scripts_of(program, text, **others):
    kind = FORMATS[program]
    files = {kind.files[0]: text, **others}
    tree = MemoryTree({path: content.encode() for path, content in files.items()})
    return kind.scripts(tree.read(kind.files[0]), tree)


@pytest.mark.parametrize(
    ("program", "text", "other", "names"),
    [
        ("npm", '{"scripts": {"lint": "x"}}', "", {"lint"}),
        ("make", "include more\nlint:\n\tx\n", "docs:\n\ty\n", {"lint", "docs"}),
        ("just", "import 'more'\nlint:\n  x\n", "docs:\n  y\n", {"lint", "docs"}),
        ("task", "includes: {a: more}\ntasks: {lint: x}", "tasks: {b: y}", {"lint", "a:b"}),
    ],
)
def test_a_file_defines_its_own_names_and_those_it_includes(program, text, other, names):
    found = scripts_of(program, text, more=other)
    assert (set(found.commands), found.may_define("ship")) == (names, False)


@pytest.mark.parametrize(
    ("program", "text"),
    [("npm", "{"), ("npm", "[]"), ("npm", '{"scripts": 1}'), ("make", "include absent.mk\n")],
)
def test_what_cannot_be_read_may_define_anything(program, text):
    assert scripts_of(program, text).may_define("ship")

"""A registry that can't be used is refused, by its line."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.auditors.protocol.registries import PLAIN, TOML, YAML, meaning
from tests.auditors.protocol.workspace import HOST, REGISTRY
from tests.support import ROOT
from trueup.model import TrueupError


@pytest.mark.parametrize(
    ("name", "old", "new", "error"),
    [
        ("md", " (host)", "", ":7: no repository is the host"),
        (
            "md",
            "| primary |",
            "| primary (host) |",
            ":8: two hosts: `Web.Host` here, and `Core` on line 7",
        ),
        ("md", "## Known", "## Canonical host\nWeb.Host\n## Known", ":32: two hosts"),
        ("md", "| my_shop | ../", "| core | ../", ":14: duplicate name: `core` is also on line 7"),
        (
            "md",
            "| Name | Path |",
            "| Name | Colour |",
            ":12: can't read this table: it has no `Path`",
        ),
        ("md", "| Name | Path |", "| A | B |", ":12: can't read this table: it has no `Name`"),
        ("md", "| ../my_shop |", "|", ":14: `my_shop` has no path"),
        ("md", "| ../my_shop |", "| a | ../my_shop |", ":14: can't read this row"),
        ("md", "| my_shop | ../my_shop |", "my_shop ../my_shop", ":14: can't read this row"),
        ("md", "| Web.Host | Core |", "| Web.Hots | Core |", ":23: `Web.Hots` is not a registered"),
        ("md", "C2,", "C2, P11,", ":33: unknown invariant `P11`; did you mean `P1`?"),
        ("md", "C2,", "no-tood,", ":33: unknown invariant `no-tood`"),
        (
            "md",
            "- my_shop: C2",
            "- my_shp: C2",
            ":33: this known issue names no registered repository",
        ),
        (
            "md",
            PLAIN,
            "# Repositories\n\n## Primary\n\n| Name | Path |\n|-|-|\n",
            ":1: it lists no repos",
        ),
        ("md", PLAIN, "", ":1: it lists no repositories"),
        ("yml", "host: Core\n", "", ":2: no repository is the host"),
        ("yml", "host: Core", "host: my_shop", ":1: the host `my_shop` is listed as inherit"),
        ("yml", "inherit:", "inherits:", ":5: unknown key `inherits`; did you mean `inherit`?"),
        ("yml", "../my_shop\n", "../my_shop\n  my_shop: x\n", ":7: not valid YAML: duplicate key"),
        ("yml", "C2,", "Z9,", ":10: unknown invariant `Z9`"),
        ("yml", YAML, "- Core\n", ":1: expected keys"),
        ("toml", 'type = "inherit"', "host = true", ":14: two hosts"),
        ("toml", 'name = "my_shop"', 'name = "Core"', ":14: duplicate name"),
        ("toml", '"../my_shop"', '"../my_shop', ":16: not valid TOML"),
        ("toml", "known-issues", "format = 2\nknown-issues", ":1: this trueup reads format 1"),
    ],
)
def test_a_bad_registry_is_refused_by_its_line(project, name, old, new, error):
    text = {"md": PLAIN, "yml": YAML, "toml": TOML}[name]
    assert old in text
    project.write({f"list.{name}": text.replace(old, new)})
    result = project.run("protocol", "--registry", f"list.{name}")
    assert (result.status, result.out, result.err.count("\n")) == (2, "", 1)
    assert f"list.{name}{error}" in result.err


SEEDS = {"r.md": PLAIN, "r.yml": YAML, "r.toml": TOML}
SEEDS["x.md"] = (ROOT / "examples/protocol" / HOST / REGISTRY).read_text(encoding="utf-8")


@given(st.sampled_from(sorted(SEEDS)), st.randoms(use_true_random=True))
def test_a_mangled_registry_is_read_or_refused_by_its_line(name, random):
    for _ in range(10):
        text = SEEDS[name]
        for _ in range(random.randint(1, 4)):
            at = random.randrange(len(text))
            text = (
                text[:at]
                + random.choice(["", *"|\n#*`\\:-[]{}\"'(İ"])
                + text[at + random.randint(0, 9) :]
            )
        try:
            entries, host, *_ = meaning(text, name)
        except TrueupError as error:
            assert re.match(rf"{name}:\d+: ", str(error))
        else:
            assert host in entries


def test_a_pack_with_a_nul_in_its_path_is_refused(project):
    registry = 'packs = ["a\\u0000"]\n[[repos]]\nname = "app"\npath = "."\ntype = "host"\n'
    project.commit({"registry.toml": registry})
    result = project.run("protocol", "--registry", project.path / "registry.toml")
    assert (result.status, "holds a NUL" in result.err) == (2, True), result.err

"""The registry reads the same however it is typed."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.auditors.protocol.registries import ISSUE, MEANING, PLAIN, TOML, YAML, meaning
from tests.auditors.protocol.workspace import HOST, REGISTRY, SHOP, WEB


def each_row(change):
    def apply(text):
        lines = [
            "| " + " | ".join(change([c.strip() for c in line.strip("|").split("|")])) + " |"
            if line.startswith("|")
            else line
            for line in text.split("\n")
        ]
        return "\n".join(lines)

    return apply


def marked(mark):
    return each_row(lambda cells: [c if not c.strip("-") else f"{mark}{c}{mark}" for c in cells])


def swap(old, new):
    def apply(text):
        assert old in text
        return text.replace(old, new)

    return apply


PROSE = "\nThe host keeps its files in order; see a | b in the notes.\n\n"
# Each of these may be combined with any of the others, in this order.
STYLES = {
    "columns reordered": each_row(lambda cells: cells[::-1]),
    "an extra column": each_row(lambda c: [*c, "---" if not c[0].strip("-") else "remark"]),
    "emphasis": marked("**"),
    "backslashes": lambda text: text.replace("/", "\\"),
    "no outer pipes": lambda text: re.sub(r"(?m)^\| ?| ?\|$", "", text),
    "prose between": lambda text: text.replace("\n## ", f"{PROSE}## "),
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
}
REWRITES = {
    "code spans": marked("`"),
    "underscores": marked("__"),
    "links": swap(
        "| Web.Host | ../Web.Host", "| [Web.Host](https://example.com) | [here](../Web.Host)"
    ),
    "loud headings": lambda text: re.sub(
        r"(?m)^(#+) (.*)", lambda m: f"{m[1]} 📦 *{m[2].upper()}*", text
    ),
    "bold lines for headings": lambda text: re.sub(r"(?m)^### (.*)", r"**\1:**", text),
    "no title": swap("# Repositories\n", ""),
    "no delimiter rows": lambda text: re.sub(r"(?m)^\|-.*\n", "", text),
    "a blank line in a table": swap("\n| 2 |", "\n\n| 2 |"),
    "prose right under a table": swap("| ../my_shop |\n", "| ../my_shop |\nThat is all.\n"),
    "a path that ends in a backslash": swap("H:/Source/_Core |", "H:\\Source\\_Core\\|"),
    "the file for the folder": swap("../my_shop", "../my_shop/.github/copilot-instructions.md"),
    "the host by its name": lambda text: text.replace(" (host)", "").replace(
        "1 | Core", "1 | Core (host) ⭐"
    ),
    "the host by a heading": lambda text: (
        text.replace(" (host)", "") + "\n## Canonical host\n\n`Core`, which Web.Host copies.\n"
    ),
    "the host by a line": lambda text: "**Canonical host:** Core\n\n" + text.replace(" (host)", ""),
    "the host by a column": lambda text: (
        text.replace("Classification", "Host?")
        .replace("primary (host)", "✓")
        .replace("| primary", "| no")
    ),
    "another that hosts an app": swap("| primary |", "| primary, the Blazor host app |"),
    "no dependencies as []": swap("(none)", "`[]`"),
    "no dependencies as a dash": swap("(none)", "—"),
    "no dependencies as nothing": swap("(none)", ""),
    "dependencies with paths": swap(
        "Core, Web.Host |", '`["Core: ../Core", "web.host: ../Web.Host"]` |'
    ),
    "dependencies on lines": swap("Core, Web.Host |", "Core (direct)<br>Web.Host |"),
    "known issues as a table": swap(
        ISSUE, "| Why | Invariants | Repo |\n|-|-|-|\n| like P4 in Core | C2 | my_shop |"
    ),
    "known issues nested": swap(ISSUE, "* **my_shop**\n  * `C2` fails until S3 is there"),
    "known issues under a name": swap(ISSUE, "### my_shop\n\n1. C2 fails."),
    "known issues id first": swap(ISSUE, "- C2 in my_shop.\n- ~~Core: P1~~\n- [x] Core: P2"),
    "an example in a fence": lambda text: (
        text + "\n## Primary\n\n```\n| Name | Path |\n|-|-|\n| X | x |\n```\n"
    ),
    "a row in a comment": swap(
        "\n## Inherit files", "<!--\n| 3 | Old | ../Old | primary |\n-->\n\n## Inherit files"
    ),
    "a Markdown escape": swap("../my_shop", "../my\\_shop"),
    "flat headings": swap("### ", "## "),
    "headings that say more": swap(
        "## Primary files", "## Known primary files and their dependencies"
    ),
    "bold prose": swap("## Primary files\n", "## Primary files\n\n**Keep the host first.**\n"),
    "prose about the host": lambda text: (
        f"{text}\n## Host\n\nThe host is what Web.Host copies: Core.\n"
    ),
    "an empty first cell": lambda text: STYLES["no outer pipes"](
        STYLES["columns reordered"](text.replace("(none)", ""))
    ),
    "columns that only sound relevant": swap(
        "| Name | Path |\n|------|------|\n| my_shop | ../my_shop |",
        "| Docs URL | Name | Path | Department | Notes on deps | Inherits from host "
        "| Expected count |\n|-|-|-|-|-|-|-|\n"
        "| https://example.com | my_shop | ../my_shop | Sales | old | yes | 5 |",
    ),
    "a remark that names the host": swap("| primary |", "| primary (host: Core) |"),
    "a heading with both words": swap("## Inherit files", "## Those that inherit from a primary"),
    "tables of other things": lambda text: (
        text + "\n## Skills\n\n| Name | Path |\n|-|-|\n| a | a/SKILL.md |\n"
        "\n## Change log\n\n| Repo | Old path |\n|-|-|\n| Core | ../Old |\n"
        "\n## How to add an inherit file\n\n| Step | Do |\n|-|-|\n| 1 | Copy |\n"
    ),
    "dependencies with spaces between": swap("Core, Web.Host |", "Core Web.Host |"),
    "dependencies with slashes between": swap("Core, Web.Host |", "Core / Web.Host |"),
    "the host in bold, after another": lambda text: (
        text.replace(" (host)", "") + "\n## Canonical host\n\nWeb.Host copies **Core**.\n"
    ),
    "an unrelated table": lambda text: (
        text + "\n## History\n\n| Date | Change |\n|-|-|\n| May | Core |\n"
    ),
}


@pytest.mark.parametrize("name", [*STYLES, *REWRITES])
def test_a_registry_means_the_same_however_it_is_typed(name):
    assert meaning((STYLES | REWRITES)[name](PLAIN)) == MEANING


@given(st.sets(st.sampled_from(list(STYLES))))
def test_the_styles_combine(names):
    text = PLAIN
    for name in filter(names.__contains__, STYLES):
        text = STYLES[name](text)
    assert meaning(text) == MEANING


@pytest.mark.parametrize(("name", "text"), [("r.yml", YAML), ("r.toml", TOML)])
def test_yaml_and_toml_say_the_same(name, text):
    assert meaning(text, name) == MEANING
    assert meaning("\ufeff" + text.replace("\n", "\r\n"), name) == MEANING


def test_the_whole_report_is_the_same_in_every_style_at_once(acme):
    acme.edit(HOST, "None.", "- Acme.Shop: C3", REGISTRY)
    acme.edit(SHOP, '"Acme.Web: ../Acme.Web",', "")
    acme.edit(WEB, "lossy", "short")
    before, text = acme.run("--format", "json"), acme.host.read(REGISTRY)
    for style in STYLES.values():
        text = style(text)
    acme.host.write({REGISTRY: text})
    assert len(before.json["findings"]) == 2
    assert acme.run("--format", "json") == before


@pytest.mark.parametrize(
    ("entry", "ids"),
    [
        ("my_shop: P3-P5 and X1", {"P3", "P4", "P5", "X1"}),
        ("my_shop — c2 (a sibling), X1 (to do); I3 too", {"C2", "X1", "I3"}),
        ("my_shop: C2, as a folder is missing, much like P4", {"C2"}),
        ("my_shop: MISSING", {"MISSING"}),
        ("my_shop: no-todo", {"no-todo"}),
        ("my_shop: C2, S3 is down", {"C2"}),
        ("my_shop (H2 2025): C2", {"C2"}),
        ("None at present", set()),
        ("No known issues as of Q3.", set()),
        ("None. C1-C4 pass in my_shop.", set()),
    ],
)
def test_a_known_issue_names_its_invariants_and_not_those_of_its_reason(entry, ids):
    assert meaning(PLAIN.replace(ISSUE, f"- {entry}"))[3] == {("my_shop", key) for key in ids}

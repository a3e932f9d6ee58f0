"""Comments in the languages that have no grammar here."""

import pytest

from trueup.text.bundled import bundled_table
from trueup.text.comments import comments_in

FAMILIES = bundled_table("trueup.text", "comments.toml")


def comments(path, text):
    return [text[start:end] for start, end in comments_in(path, text)]


@pytest.mark.parametrize("family", [name for name in FAMILIES if FAMILIES[name]["files"].split()])
def test_every_marker_opens_a_comment_unless_it_is_in_a_string(family):
    entry = FAMILIES[family]
    path = f"a.{entry['files'].split()[0]}"
    enclosed = [*entry.get("block", ()), *entry.get("docs", ())]
    for comment in [f"{marker} why" for marker in entry["line"]] + [*map(" why ".join, enclosed)]:
        assert comments(path, f"x {comment}\ny\n") == [comment]
    # In Lisp, double quotes may hold a docstring.
    quote = "'" if ['"', '"'] in enclosed else '"'
    for marker in entry["line"]:
        for opening, closing in [(quote, quote), *entry.get("text", ())]:
            assert comments(path, f"x {opening}a {marker} b{closing}\n") == []


@pytest.mark.parametrize(
    "text", ["x: 'a # b'\n", "x: \\# b\n", "x: |\n  # b\n", "run: cat <<END\n# b\nEND\n"]
)
def test_each_kind_of_string_hides_a_marker(text):
    assert comments("a.yaml", f"{text}# why\n") == ["# why"]

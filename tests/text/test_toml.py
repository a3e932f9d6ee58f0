"""The TOML reader agrees with tomli on every value, and knows where each one stands."""

import tomllib

import pytest
import tomli
from hypothesis import given
from hypothesis import strategies as st

from trueup.text.toml import TomlError, parse_toml, spell

DOCUMENT = '''
top = 1979-05-27 07:32:00 # a comment with "quotes" and [brackets]
"quoted key" . inner = 'C:\\path'
[a.b]
list = [ "x", # first
  ['y', 2], { k = "v", d.e = true },
]
[a]
text = """
one \\
    two\\t"three"\\u00e9"""""
raw = \'\'\'
it's \\n raw\'\'\'
[[rows]]
name = ""
[[rows]]
name = "second"
[rows.cell]
n = 3
'''


def plain(value):
    if value.kind == "table":
        return {key: plain(each) for key, each in value.fields.items()}
    if value.kind == "other":
        return tomllib.loads(f"v = {value.text}")["v"]
    return [plain(item) for item in value.items] if value.kind == "array" else value.text


def test_every_construct_reads_as_tomllib_has_it():
    assert plain(parse_toml(DOCUMENT)) == tomllib.loads(DOCUMENT)


@pytest.mark.parametrize(
    ("part", "spelling"), [("two", "two"), ('\t"three', '\\t"three'), ("é", "\\u00e9")]
)
def test_a_part_of_a_string_is_found_through_escapes(part, spelling):
    value = parse_toml(DOCUMENT).fields["a"].fields["text"]
    start = value.text.index(part)
    assert DOCUMENT[slice(*value.passage.locate(start, start + len(part)))] == spelling
    assert DOCUMENT[slice(*value.key)] == "text"


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("a = 1\nb = \n", 2),
        ('a = "#"\nb = """\nopen\n\n', 2),
        ("a = 1 # it's\nb = '''\nopen\n", 2),
        ("[a]\n[a]\n", 2),
        ("a = [\n 1,\n", 2),
        ("a = " + "[" * 5000, 1),
        ("a = " + "[" * 150 + "]" * 150, 1),
        ("a = " + "9" * 5000, 1),
    ],
    ids=range(8),
)
def test_an_error_is_placed_on_its_line(text, line):
    with pytest.raises(TomlError) as caught:
        parse_toml(text)
    assert text.count("\n", 0, caught.value.offset) + 1 == line


@given(st.text("ab \"'\\\n#[]é", max_size=20), st.sampled_from(['"', '"""']))
def test_spelled_text_reads_back(text, style):
    assert parse_toml(f"k = {style}.{spell(text, style)}{style}").fields["k"].text == f".{text}"


@given(st.lists(st.tuples(st.integers(0, len(DOCUMENT)), st.text("\"'\\[]{}=.,#\n a", max_size=2))))
def test_a_damaged_document_is_refused_or_read_right(damage):
    text = DOCUMENT
    for place, insertion in damage[:2]:
        text = text[:place] + insertion + text[place + 1 :]
    try:
        value = parse_toml(text)
    except TomlError:
        with pytest.raises(tomllib.TOMLDecodeError):
            tomllib.loads(text)
    else:
        assert plain(value) == tomli.loads(text)

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from trueup.text.jsonc import JsonError, parse_json

VALUES = st.recursive(
    st.text() | st.integers() | st.booleans() | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
)


def check(value, expected, text):
    assert json.loads(text[value.start : value.end]) == expected
    if isinstance(expected, str):
        assert value.text == expected
        for index, letter in enumerate(expected):
            start, end = value.passage.locate(index, index + 1)
            assert json.loads(f'"{text[start:end]}"') == letter
    elif isinstance(expected, list):
        for item, each in zip(value.items, expected, strict=True):
            check(item, each, text)
    elif isinstance(expected, dict):
        assert list(value.fields) == list(expected)
        for key, each in expected.items():
            check(value.fields[key], each, text)


@given(VALUES, st.booleans(), st.booleans())
def test_each_value_and_letter_knows_its_place(expected, escaped, comments):
    text = json.dumps(expected, ensure_ascii=escaped, indent=1)
    check(parse_json(text, comments=comments), expected, text)


def test_comments_and_trailing_commas_are_optional():
    text = '{ // "a": 1\n"url": "https://x/*,]", /* , */ "list": [1, /* two */],\n}'
    root = parse_json(text, comments=True)
    assert [text[each.start : each.end] for each in root.fields.values()] == [
        '"https://x/*,]"',
        "[1, /* two */]",
    ]
    with pytest.raises(JsonError) as caught:
        parse_json(text)
    assert caught.value.offset == text.index("//")


@pytest.mark.parametrize("depth", [200, 100_000])
def test_depth_is_bounded(depth):
    with pytest.raises(JsonError, match="limit of 100"):
        parse_json("[" * depth + "]" * depth)

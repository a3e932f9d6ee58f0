"""A TOML or YAML file as plain values, with the line of any value for an error message."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tomli

from trueup.model import Source, TrueupError
from trueup.text.toml import TomlError, Value, parse_toml
from trueup.text.yaml import Node, YamlError, parse_yaml

# The keys and list indexes that lead from the top of a file to one value.
Keys = Sequence[str | int]


@dataclass(frozen=True)
class DataFile:
    """YAML's scalars are all strings."""

    source: Source
    value: Any
    _root: Node | Value

    def line(self, keys: Keys) -> int:
        """The line of a value, or of as much of the way to it as the file has."""
        root = self._root
        offset = _yaml_offset(root, keys) if isinstance(root, Node) else _toml_offset(root, keys)
        return self.source.line_of(offset)


def is_yaml(path: str) -> bool:
    return path.lower().endswith((".yaml", ".yml"))


def read_data_file(source: Source, *, yaml: bool) -> DataFile:
    try:
        if not yaml:
            places = parse_toml(source.text)
            return DataFile(source, tomli.loads(source.text), places)
        root = parse_yaml(source.text)
        _refuse_repeated_keys(root)
    except (TomlError, YamlError) as error:
        where = f"{source.path}:{source.line_of(error.offset)}"
        raise TrueupError(
            f"{where}: not valid {'YAML' if yaml else 'TOML'}: {error.cause}"
        ) from None
    root = root or Node(0, 0, "mapping")
    return DataFile(source, root.plain(), root)


def _refuse_repeated_keys(root: Node | None) -> None:
    pending = [root] if root else []
    while pending:
        node, seen = pending.pop(), set()
        for key, _ in node.pairs:
            if key.text in seen and key.text != "<<":
                raise YamlError(f"duplicate key `{key.text}`", key.start)
            seen.add(key.text)
        pending += [*node.items, *(value for _, value in node.pairs)]


def _yaml_offset(node: Node, keys: Keys) -> int:
    offset = node.start
    for key in keys:
        if isinstance(key, int) and key < len(node.items):
            node = node.items[key]
            offset = node.start
        elif pair := next((pair for pair in node.pairs if pair[0].text == key), None):
            offset, node = pair[0].start, pair[1]
    return offset


def _toml_offset(value: Value, keys: Keys) -> int:
    for key in keys:
        if isinstance(key, str):
            value = value.fields.get(key, value)
        elif key < len(value.items):
            value = value.items[key]
    return value.start

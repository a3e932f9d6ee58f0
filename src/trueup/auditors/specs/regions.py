"""The code that a citation covers, from the syntax tree."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from trueup.auditors.specs.layout import WORD
from trueup.auditors.specs.model import Placement, Region
from trueup.model import Source
from trueup.text import syntax

if TYPE_CHECKING:
    from tree_sitter import Node

# Node types, across all the grammars.
_FUNCTION = re.compile(
    r"(?:generator_)?function(?:_(?:definition|declaration|item|expression))?|arrow_function"
    r"|(?:singleton_)?method(?:_definition|_declaration)?|constructor_declaration|func_literal"
    r"|secondary_constructor|local_function_statement|lambda_(?:literal|expression)|do_block"
    r"|anonymous_function|closure_expression|accessor_declaration"
)
_TYPE = re.compile(
    r"(?:abstract_)?class(?:_definition|_declaration)?|module|(?:impl|mod|struct|enum|trait)_item"
    r"|(?:interface|enum|record|struct|object|trait|type|type_alias|namespace)_declaration"
)
_BODY = re.compile(
    r"(?:statement_|switch_|match_)?block|\w*_body|body_statement|compound_statement|then"
    r"|(?:field_)?declaration_list|statement_list|statements|enum_variant_list"
)
_PREAMBLE = re.compile(
    r"\w*import\w*|package_\w+|\w*use_declaration|using_directive|extern_crate_declaration"
    r"|inner_attribute_item|hash_bang_line|shebang\w*|php_tag|declare_statement|file_annotation"
    r"|file_scoped_namespace_declaration"
)
_PREAMBLE_TEXT = re.compile(
    rb"""['"]use \w+['"]|require(?:_relative)?\b|(?:const|var) [^=]+= require[(]"""
    rb"|namespace [\w\\]+;|(?:pub )?mod \w+;"
)
_ATTRIBUTES = frozenset({"attribute_item", "decorator", "annotation", "attribute_list"})
_WRAPPERS = frozenset(
    {
        *("decorated_definition", "export_statement", "variable_declarator", "pair"),
        *("lexical_declaration", "variable_declaration", "public_field_definition"),
        *("arguments", "argument_list", "argument", "call", "call_expression", "annotated_lambda"),
        *("expression_statement", "assignment_expression"),
    }
)
_TEST_CALL = re.compile(rb"(?:it|test|describe|context|suite|specify|scenario|t\.Run)\b[ .(]")
_TEST_ATTRIBUTE = re.compile(rb"#\[\s*(?:cfg\((?:all\()?test\b|(?:\w+::)*(?:rs)?test(?:_case)?\b)")


class ParsedFile:
    """Offsets given to it count UTF-8 bytes."""

    def __init__(self, source: Source, grammar: str) -> None:
        self.source = source
        self.grammar = grammar
        self.code = source.text.encode("utf-8", "replace")
        self.root = syntax.parse(grammar, self.code)

    def comment_at(self, offset: int) -> Node | None:
        """The comment or docstring that holds this offset."""
        node = self.root.descendant_for_byte_range(offset, offset + 1)
        for _ in range(3):
            if node is None or self._is_remark(node):
                return node
            node = node.parent
        return None

    def is_test(self, comment: Node) -> bool:
        """Rust keeps its tests in the file that they test."""
        if self.grammar != "rust":
            return False
        target = self._code_after(comment)
        items = [*_ancestors(comment), *([self._past_attributes(target)] if target else [])]
        return any(_TEST_ATTRIBUTE.match(self._text(a)) for i in items for a in _attributes(i))

    def region(self, comment: Node) -> Region:
        placement, first, last = self._cover(comment)
        if placement is Placement.HEADER:
            end_line = self.source.line_of(len(self.source.text.rstrip()))
            return Region(self.source.path, 1, end_line, placement, self.grammar)
        first = [first, *_attributes(first)][-1]
        return Region(
            self.source.path, _row(first) + 1, _end_row(last) + 1, placement, self.grammar
        )

    def _cover(self, comment: Node) -> tuple[Placement, Node, Node]:
        owner = next(filter(_is_declaration, _ancestors(comment)), None)
        if self._follows_code(comment):
            node = self._statement_on_line(comment)
            return Placement.TRAILING, node, node
        target = self._code_after(comment)
        if owner is None and self._is_header(comment, target):
            return Placement.HEADER, self.root, self.root
        if owner and self._opens(owner, comment, target):
            whole = _with_wrappers(owner)
            is_comment = "comment" in comment.type
            return Placement.FIRST_LINE if is_comment else Placement.DOCSTRING, whole, whole
        if target is None:
            whole = _with_wrappers(owner) if owner else comment.prev_named_sibling or comment
            return Placement.BODY, whole, whole
        item = self._past_attributes(target)
        if self._declares(item):
            return Placement.DECLARATION, target, item
        in_function = owner and _FUNCTION.fullmatch(owner.type)
        return Placement.BODY if in_function else Placement.DECLARATION, target, self._run(item)

    def _text(self, node: Node, limit: int = 200) -> bytes:
        return self.code[node.start_byte : min(node.end_byte, node.start_byte + limit)]

    def _is_remark(self, node: Node) -> bool:
        if node.type.endswith("comment"):
            return node.type != "doc_comment"
        is_statement = self.grammar == "python" and node.type == "expression_statement"
        return is_statement and [child.type for child in node.children] == ["string"]

    def _follows_code(self, comment: Node) -> bool:
        before = self.code[comment.start_byte - comment.start_point[1] : comment.start_byte]
        # JSX wraps a comment in braces.
        return before.strip() not in (b"", b"{", b"<?php")

    def _statement_on_line(self, comment: Node) -> Node:
        start = comment.start_byte - comment.start_point[1]
        node = self._widest_at(self._skip_space(start))
        while not node.is_named and node.parent and node.parent.parent:
            node = node.parent
        return _with_wrappers(node.parent) if _BODY.fullmatch(node.type) and node.parent else node

    def _skip_space(self, offset: int) -> int:
        while self.code[offset : offset + 1].isspace():
            offset += 1
        return offset

    def _widest_at(self, offset: int) -> Node:
        """The largest node that starts here, short of a list of statements."""
        node = self.root.descendant_for_byte_range(offset, offset + 1) or self.root
        while (parent := node.parent) and parent.parent and parent.start_byte == node.start_byte:
            if node.is_named and (_BODY.fullmatch(parent.type) or parent.type == "ERROR"):
                break
            node = parent
        return node

    def _code_after(self, comment: Node) -> Node | None:
        """What follows the comment and its neighbours, unless the block ends first."""
        offset = self._skip_space(comment.end_byte)
        if comment.parent and comment.parent.type == "jsx_expression":
            offset = self._skip_space(comment.parent.end_byte)
        while offset < len(self.code) and (remark := self.comment_at(offset)):
            offset = self._skip_space(remark.end_byte)
        if offset >= len(self.code):
            return None
        node = self._widest_at(offset)
        is_outdented = self.grammar == "python" and node.start_point[1] < comment.start_point[1]
        return node if node.is_named and not is_outdented else None

    def _past_attributes(self, node: Node) -> Node:
        while (node.type in _ATTRIBUTES or self._is_remark(node)) and node.next_named_sibling:
            node = node.next_named_sibling
        return node

    def _is_preamble(self, node: Node) -> bool:
        return bool(_PREAMBLE.fullmatch(node.type) or _PREAMBLE_TEXT.match(self._text(node)))

    def _is_attached(self, comment: Node, target: Node) -> bool:
        rows = range(_end_row(comment) + 1, _row(target))
        return all(self.source.lines[row].strip() for row in rows)

    def _is_header(self, comment: Node, target: Node | None) -> bool:
        if self._text(comment).startswith((b"//!", b"/*!")):
            return True
        for node in _earlier(comment):
            if not self._is_remark(node) and not self._is_preamble(node):
                return False
        if comment.parent != self.root and not (target and self._is_preamble(target)):
            return False
        if target is None or "comment" not in comment.type or self._is_preamble(target):
            return True
        return not self._is_attached(comment, target)

    def _opens(self, owner: Node, comment: Node, target: Node | None) -> bool:
        """Whether the comment is the first thing in `owner`, and is about all of it."""
        for node in (comment, *_ancestors(comment)):
            if node == owner:
                break
            if node != comment and not _BODY.fullmatch(node.type):
                return False
            if node.parent != owner and not all(map(self._is_remark, _earlier(node))):
                return False
        if "comment" not in comment.type or self._text(comment).startswith(b"//!"):
            return True
        if comment.parent == owner and any(self._is_statement(n) for n in _earlier(comment)):
            return False
        if target is None or not self._is_attached(comment, target):
            return True
        is_function = bool(_FUNCTION.fullmatch(owner.type))
        item = self._past_attributes(target)
        return (is_function or self.grammar == "python") and not self._declares(item)

    def _is_statement(self, node: Node) -> bool:
        return bool(_BODY.fullmatch(node.type)) or node.type.endswith(("_statement", "_expression"))

    def _declares(self, node: Node) -> bool:
        """Whether this is a function, a type or a test case, in whatever wrapping."""
        if _is_declaration(node) or _TEST_CALL.match(self._text(node)):
            return True
        if node.type not in _WRAPPERS or node.type.startswith(("call", "argument")):
            return False
        return any(map(self._declares, node.named_children[-1:]))

    def _run(self, first: Node) -> Node:
        """The last statement of the paragraph that `first` starts."""
        last = node = first
        while (following := node.next_named_sibling) and _row(following) <= _end_row(node) + 1:
            node = following
            if not self._is_remark(node):
                if self._declares(self._past_attributes(node)):
                    break
                last = node
            elif WORD.encode() in self._text(node, 2000) and not self._follows_code(node):
                break
        return last


def _row(node: Node) -> int:
    return node.start_point[0]


def _end_row(node: Node) -> int:
    """Some nodes take in their line's end."""
    row, column = node.end_point
    return row if column or row == _row(node) else row - 1


def _ancestors(node: Node) -> Iterator[Node]:
    while (parent := node.parent) and parent.parent:
        yield (node := parent)


def _earlier(node: Node) -> Iterator[Node]:
    while previous := node.prev_named_sibling:
        yield (node := previous)


def _attributes(node: Node) -> Iterator[Node]:
    """The attributes that stand before a node as its siblings, nearest first."""
    for previous in _earlier(node):
        if previous.type in _ATTRIBUTES:
            yield previous
        elif "comment" not in previous.type:
            return


def _is_declaration(node: Node) -> bool:
    return node.is_named and bool(_FUNCTION.fullmatch(node.type) or _TYPE.fullmatch(node.type))


def _with_wrappers(node: Node) -> Node:
    """A function with its decorators, or with the assignment or the call that it is part of."""
    while node.parent and node.parent.type in _WRAPPERS:
        node = node.parent
    return node

"""Shell commands in code spans and code blocks, split into words that keep their offsets."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from trueup.auditors.instructions.document import Document
from trueup.repo.tree import join
from trueup.text.markdown import Block

SHELL_LANGUAGES = frozenset(
    """
    bash sh shell zsh fish console shell-session shellscript terminal powershell pwsh ps1
    cmd bat
    """.split()
)
UNLABELLED = (None, "", "text", "txt", "plaintext")
_TOKEN = re.compile(
    r"""(?P<skip>\\\n|(?<!\S)\#.*)|(?P<end>&&|\|\|?|[;\n]|(?<!\S)[(]|[)](?!\S))"""
    r"""|(?P<redirect>\d?>>?&?)|(?P<word>(?:"[^"\n]*"|'[^'\n]*'|<[^<>\n]{1,100}>|[^\s;|&>)]|[)](?=\S))+)"""
)
_MAX_FOLDER_LENGTH = 400
_WRAPPERS = {*((tool, "run") for tool in ("uv", "poetry", "pdm", "pipenv")), ("bundle", "exec")}
_IN_PROSE = re.compile(r"\b(?:npm|pnpm|yarn|bun) run [\w:-]*\w")
_HEREDOC = re.compile(r"""<<-?\s*["']?(\w+)""")
_PREFIX = re.compile(r"[$%❯]|\w+=.*|sudo|time|env|exec|xvfb-run|corepack")


class Word(NamedTuple):
    text: str
    start: int
    # It follows `>`, so the command makes that file.
    is_output: bool = False

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@dataclass(frozen=True)
class ShellCommand:
    words: tuple[Word, ...]
    block: Block
    # Where earlier `cd` commands led, from the folder that the reader starts in.
    folder: str = ""
    # False in a code block with no language, which may hold prose or output.
    certain: bool = True


class _Chain(NamedTuple):
    # Where its last command ended, and the folder before its first.
    start: int
    folder: str


def commands_in(doc: Document) -> Iterator[ShellCommand]:
    for block in doc.blocks:
        if block.kind != "code":
            for part in block.inlines:
                if part.kind == "code" and " " in part.value:
                    yield from _commands(doc.text, part.start, part.end, block, certain=True)
                elif part.kind == "text" and " run " in part.value:
                    for match in _IN_PROSE.finditer(doc.text, part.start, part.end):
                        yield from _commands(doc.text, *match.span(), block, certain=False)
        elif block.inlines and (block.language in SHELL_LANGUAGES or block.language in UNLABELLED):
            start, end = block.inlines[0].start, block.inlines[-1].end
            yield from _commands(doc.text, start, end, block, block.language in SHELL_LANGUAGES)


def _commands(
    text: str, start: int, end: int, block: Block, certain: bool
) -> Iterator[ShellCommand]:
    folder = ""
    chain: _Chain | None = None
    for words in _split(text, start, end):
        while words and _PREFIX.fullmatch(words[0].text):
            del words[0]
        if len(words) > 2 and (words[0].text, words[1].text) in _WRAPPERS:
            del words[:2]
        if not words:
            continue
        # `cd x && y` is a whole recipe, so the next line starts afresh.
        if chain and "\n" in text[chain.start : words[0].start].replace("\\\n", ""):
            folder, chain = chain.folder, None
        yield ShellCommand(tuple(words), block, folder, certain)
        if words[0].text in ("cd", "pushd") and len(words) > 1:
            if not chain and text[words[1].end : words[1].end + 8].lstrip("\"' ").startswith("&&"):
                chain = _Chain(words[0].start, folder)
            folder = join(folder, words[1].text)[:_MAX_FOLDER_LENGTH]
        chain = chain and chain._replace(start=words[-1].end)


def _split(text: str, start: int, end: int) -> Iterator[list[Word]]:
    words: list[Word] = []
    is_output, resume = False, start
    for token in _TOKEN.finditer(text, start, end):
        if token.start() < resume or token.lastgroup == "skip":
            continue
        if token.lastgroup == "end":
            line_end = token.start()
            if token[0] == "\n" and (opener := _heredoc(text, words, line_end)):
                closing = re.compile(rf"^\s*{opener}\b", re.MULTILINE).search(text, line_end, end)
                resume = closing.end() if closing else end
            yield words
            words = []
        elif token.lastgroup == "word":
            word = token[0]
            quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "\"'"
            words.append(Word(word[1:-1] if quoted else word, token.start() + quoted, is_output))
        is_output = token.lastgroup == "redirect"
    yield words


def _heredoc(text: str, words: list[Word], line_end: int) -> str | None:
    match = _HEREDOC.search(text, words[0].start, line_end) if words else None
    return match[1] if match else None

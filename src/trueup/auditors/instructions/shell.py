"""Shell commands in code spans and code blocks."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import NamedTuple

from trueup.auditors.instructions.document import AgentFile
from trueup.repo.tree import join
from trueup.text.bundled import bundled_table
from trueup.text.markdown import Block

SHELL_LANGUAGES = (
    *("bash", "sh", "shell", "zsh", "fish", "console", "shell-session", "shellscript", "terminal"),
    *("powershell", "pwsh", "ps1", "cmd", "bat"),
)
UNLABELLED = (None, "", "text", "txt", "plaintext")
_TOKEN = re.compile(
    r"""(?P<skip>\\\n|(?<!\S)\#.*)|(?P<end>&&|\|\|?|[;\n]|(?<!\S)[(]|[)](?!\S))"""
    r"""|(?P<redirect>\d?>>?&?)|(?P<word>(?:"[^"\n]*"|'[^'\n]*'|<[^<>\n]{1,100}>|[^\s;|&>)]|[)](?=\S))+)"""
)
_MAX_FOLDER_LENGTH = 400
_MAX_WRAPPERS = 3
_IN_PROSE = re.compile(r"\b(?:npm|pnpm|yarn|bun) run [\w:-]*\w")
_HEREDOC = re.compile(r"""<<-?\s*["']?(\w+)""")
_PREFIX = re.compile(r"[$%❯]|\w+=.*|sudo|time|env|exec|xvfb-run|corepack")
RUNNERS = bundled_table("trueup.auditors.instructions", "runners.toml")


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
    # What starts it, such as `uv run`.
    wrapper: str = ""

    @property
    def program(self) -> str:
        return self.words[0].text.removeprefix("./").removeprefix("bin/")


class _Chain(NamedTuple):
    # Where its last command ended, and the folder before its first.
    start: int
    folder: str


def commands_in(doc: AgentFile) -> Iterator[ShellCommand]:
    for block in doc.blocks:
        if block.kind != "code":
            for part in block.inlines:
                if part.kind == "code" and " " in part.value:
                    yield from commands_between(doc.text, part.start, part.end, block, certain=True)
                elif part.kind == "text" and " run " in part.value:
                    for match in _IN_PROSE.finditer(doc.text, part.start, part.end):
                        yield from commands_between(doc.text, *match.span(), block, certain=False)
        elif block.inlines and (block.language in SHELL_LANGUAGES or block.language in UNLABELLED):
            start, end = block.inlines[0].start, block.inlines[-1].end
            yield from commands_between(
                doc.text, start, end, block, block.language in SHELL_LANGUAGES
            )


def commands_between(
    text: str, start: int, end: int, block: Block, certain: bool
) -> Iterator[ShellCommand]:
    folder = ""
    chain: _Chain | None = None
    for words in _split(text, start, end):
        words = _without_prefixes(words)
        if not words:
            continue
        # `cd x && y` is a whole recipe, so the next line starts afresh.
        if chain and "\n" in text[chain.start : words[0].start].replace("\\\n", ""):
            folder, chain = chain.folder, None
        yield from _unwrapped(ShellCommand(tuple(words), block, folder, certain))
        if words[0].text in ("cd", "pushd") and len(words) > 1:
            if not chain and text[words[1].end : words[1].end + 8].lstrip("\"' ").startswith("&&"):
                chain = _Chain(words[0].start, folder)
            folder = join(folder, words[1].text)[:_MAX_FOLDER_LENGTH]
        chain = chain and chain._replace(start=words[-1].end)


def _without_prefixes(words: Sequence[Word]) -> list[Word]:
    return list(dropwhile(lambda word: _PREFIX.fullmatch(word.text), words))


def _unwrapped(command: ShellCommand) -> Iterator[ShellCommand]:
    """`uv run --with x pytest` is two commands: `uv run --with x`, and `pytest`."""
    for _ in range(_MAX_WRAPPERS):
        inner = _inner_command(command)
        if inner is None:
            break
        outer = command.words[: -len(inner.words)]
        if len(outer) > len(inner.wrapper.split()):  # Its flags may name paths.
            yield replace(command, words=outer)
        command = inner
    yield command


def _inner_command(command: ShellCommand) -> ShellCommand | None:
    table, texts = RUNNERS["wrappers"], [word.text for word in command.words]
    wrapper = texts[0] if texts[0] in table["plain"] else " ".join(texts[:2])
    place, folder = len(wrapper.split()), command.folder
    if wrapper in table["dashes"] and "--" in texts:
        place = texts.index("--") + 1
    elif wrapper not in table["plain"]:
        return None
    while place + 1 < len(texts) and texts[place].startswith("-"):
        flag, equals, value = texts[place].partition("=")
        if flag in table["folder"]:
            folder = join(folder, value or texts[place + 1])
        place += 2 if flag in (*table["folder"], *table["value"]) and not equals else 1
    words = tuple(_without_prefixes(command.words[place:]))
    return replace(command, words=words, folder=folder, wrapper=wrapper) if words else None


def _split(text: str, start: int, end: int) -> Iterator[list[Word]]:
    words: list[Word] = []
    is_output, resume = False, start
    for token in _TOKEN.finditer(text, start, end):
        if token.start() < resume or token.lastgroup == "skip":
            continue
        if token.lastgroup == "end":
            line_end = token.start()
            ends_line = words and token[0] == "\n"
            if ends_line and (opener := _HEREDOC.search(text, words[0].start, line_end)):
                closing = re.compile(rf"(?m)^\s*{opener[1]}\b").search(text, line_end, end)
                resume = closing.end() if closing else end
            yield words
            words = []
        elif token.lastgroup == "word":
            word = token[0]
            quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "\"'"
            words.append(Word(word[1:-1] if quoted else word, token.start() + quoted, is_output))
        is_output = token.lastgroup == "redirect"
    yield words

"""Shell commands in code spans and code blocks, and the scripts that they ask for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from trueup.auditors.instructions.document import AgentFile
from trueup.facts.scripts import FORMATS, PACKAGE, ScriptFormat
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
_WRAPPERS = {*((tool, "run") for tool in ("uv", "poetry", "pdm", "pipenv")), ("bundle", "exec")}
_IN_PROSE = re.compile(r"\b(?:npm|pnpm|yarn|bun) run [\w:-]*\w")
_HEREDOC = re.compile(r"""<<-?\s*["']?(\w+)""")
_PREFIX = re.compile(r"[$%❯]|\w+=.*|sudo|time|env|exec|xvfb-run|corepack")
_RUNNERS = bundled_table("trueup.auditors.instructions", "runners.toml")
# The scripts that npm runs without `run`.
_NPM_SHORTHANDS = ("test", "start", "stop")
_NAME = re.compile(r"[A-Za-z_][\w:./-]*(?<![:./])")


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


@dataclass(frozen=True)
class Invocation:
    command: ShellCommand
    runner: ScriptFormat
    name: Word
    folder: str = ""
    # The workspace package that it names; "*" for a choice of several.
    package: str | None = None
    has_run: bool = True

    @property
    def program(self) -> str:
        return self.command.words[0].text

    @property
    def may_be_program(self) -> bool:
        """Whether the package manager would also start an installed program of that name."""
        return not self.has_run or self.program in ("yarn", "bun")

    @property
    def lacks_run(self) -> bool:
        return self.program == "npm" and self.spelling_of(self.name.text) != self.name.text

    def spelling_of(self, name: str) -> str:
        """What has to stand in place of its name, to run the command `name`."""
        if self.has_run or (self.program == "npm" and name in _NPM_SHORTHANDS):
            return name
        return f"run {name}" if self.program == "npm" or _is_built_in(self.program, name) else name


def _is_built_in(program: str, name: str) -> bool:
    return any(name in _RUNNERS["built-in"][key].split() for key in ("all", program))


def invocations_of(command: ShellCommand) -> Iterator[Invocation]:
    program, *rest = command.words
    if not (runner := FORMATS.get(program.text)):
        return
    folder, package, flags = command.folder, None, _RUNNERS["flags"][runner.noun]
    names: list[Word] = []
    words = iter(rest)
    for word in words:
        flag, equals, value = word.text.partition("=")
        if word.text == "--" or word.is_output:
            break
        if flag in flags["opaque"]:
            return
        if flag == "-w" and program.text == "pnpm":
            package = "*"
        elif flag in (*flags["folder"], *flags["value"]):
            value = value if equals else next(words, word).text
            if flag in flags["folder"]:
                folder = join(folder, value)
            elif flag in ("--filter", "-F", "--workspace", "-w"):
                package = "*" if package else value
        elif flag in ("-r", "--recursive", "--workspaces", "-ws") and runner is PACKAGE:
            package = "*"
        elif not flag.startswith("-") and not equals:
            names.append(word)
            # Past the script's name, only npm reads flags as its own.
            is_script = names[0].text != "workspace" and word.text != "run"
            if is_script and program.text in ("pnpm", "yarn", "bun"):
                break
    if runner is PACKAGE:
        yield from _package_script(command, names, folder, package)
    else:
        for name in names if program.text == "make" else names[:1]:
            if _NAME.fullmatch(name.text):
                yield Invocation(command, runner, name, folder)


def _package_script(
    command: ShellCommand, names: list[Word], folder: str, package: str | None
) -> Iterator[Invocation]:
    program = command.words[0].text
    if len(names) > 2 and names[0].text == "workspace":
        package, names = names[1].text, names[2:]
    has_run = len(names) > 1 and names[0].text in ("run", "run-script")
    name = names[has_run] if names else None
    if not name or not _NAME.fullmatch(name.text) or name.text in ("run", "env"):
        return
    # After a flag that isn't known here, the word may be that flag's value.
    before = command.words[command.words.index(name) - 1].text
    is_a_value = program == "npm" and before.startswith("--") and "=" not in before
    if has_run or not (_is_built_in(program, name.text) or is_a_value):
        yield Invocation(command, PACKAGE, name, folder, package, has_run)

"""The places where a page quotes a name from the code."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

from trueup.auditors.instructions.claims.model import Claim, Setting
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.shell import SHELL_LANGUAGES, UNLABELLED, ShellCommand
from trueup.facts.definitions import is_source
from trueup.facts.files import name_of
from trueup.facts.pin_files import pin_files_of
from trueup.repo.tree import Tree
from trueup.text.markdown import Block, Inline

_WHOLE_SPAN = re.compile(r"[@<$]?(?:\w+(?:\.|::|#|->))*(\w+)(\(.*\))?(?: ?/?>)?")
# A plain word in backticks could be anything: a value, a flag, a folder.
_DISTINCTIVE = re.compile(r"(?<![\w/-])(?=\w*(?:[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z]))\w+(?![\w/-])")
_HYPHENATED = re.compile(r"(?<!\S)[a-z][a-z0-9]*(?:-[a-z0-9]+)+(?![^\s:=])")
_VARIABLE = re.compile(r"[A-Z](?<![\w/.-].)[A-Z0-9]*(?:_[A-Z0-9]+)+(?![\w/-]|\.\w)")
_FLAG = re.compile(r"--(?<![\w-]--)[a-z][\w-]*\w")
_LITERAL = r"""["']?(?P<value>[\w./-]+)["']?"""
_VALUES = (
    re.compile(rf"`(?P<key>\w+)(?:: | ?= ?){_LITERAL}`"),
    re.compile(
        rf"`(?P<key>\w+)`[^`\n]{{0,20}}\b[Dd]efaults?(?::| is| to)? `?{_LITERAL}(?<!\.)[`),.]"
    ),
)
_FILE_NAME = re.compile(r"\.(?:[a-z]{1,4}|ya?ml|jsonc?)\b(?!\()")
_DECLARED = re.compile(r"\b(?:const|let|var|def|function|func|fn|class|as) (\w+)|\b(\w++) :?= ")
# A shell's own variable fills its line. Before a command, it would be that command's setting.
_ASSIGNED = re.compile(r"""(?m)^[ \t]*(\w+)=(?:"[^"\n]*"|\$\(.*\)|\S*)[ \t]*(?:#.*)?$""")
# A package's name, or a program that it installs.
_PROGRAM = re.compile(
    r"""(?m)(?:\bname"? *[:=] *"|^module )(?:\S*/)?([\w.-]+)"""
    r"""|(?<![\w-])([\w-]++)"? *[:=] *"[\w./-]+(?::\w+|\.[cm]?[jt]s)\""""
)
_RUNNERS = ("npx", "bunx", "uvx", "python", "python3", "node", "bash", "sh", "go", "tsx", "ruby")


@dataclass(eq=False)
class ValueClaim(Claim):
    @property
    def subject(self) -> str:
        return self.name


class Quotes:
    def __init__(self, tree: Tree) -> None:
        self._tree = tree

    def claims_in(self, page: Page) -> Iterator[Claim]:
        found: dict[tuple[int, str], Claim] = {}
        # A flag in a command belongs to that command's program, which may be anybody's.
        foreign: set[int] = set()
        for command in page.commands:
            if (own := self._own_program(command)) is not None:
                found |= {(c.start, c.name): c for c in _subcommands(page, command, own)}
            elif not command.words[0].text.startswith(("-", "[")):
                foreign.update(word.start for word in command.words)
        for block in page.doc.blocks:
            for claim in _claims_in_block(page, block):
                is_foreign = claim.start in foreign and "-" in claim.name
                if not _is_a_samples_own(claim) and not (is_foreign and _is_an_argument(claim)):
                    found.setdefault((claim.start, claim.name), claim)
        return iter(found.values())

    def _own_program(self, command: ShellCommand) -> int | None:
        """The place of the word after which the project's own code reads the arguments."""
        for place, word in enumerate(command.words[:5]):
            is_first = place == 0 or command.words[place - 1].text in (*_RUNNERS, "run", "-m")
            name = word.text.removeprefix("./")
            is_file = ("/" in word.text or is_source(name)) and self._tree.named(name_of(name))
            is_passed_on = place > 0 and word.text == "--" and command.words[1].text == "run"
            if is_passed_on or (is_first and (is_file or name in self._programs)):
                return place
        return None

    @cached_property
    def _programs(self) -> set[str]:
        tree = self._tree
        # The manifests of a workspace share most of their lines.
        manifests = tree.in_turn(pin_files_of(tree))
        lines = {line for path in manifests for line in tree.peek(path).splitlines()}
        text = b"\n".join(lines).decode(errors="replace")
        declared = {"".join(names) for names in _PROGRAM.findall(text)}
        places = (path.rpartition("/") for path in (*tree.folders, *tree.under("bin")))
        return declared | {name for top, _, name in places if name_of(top) in ("cmd", "bin")}


def _is_a_samples_own(claim: Claim) -> bool:
    if claim.setting is Setting.COMMAND:
        return claim.name in _shell_variables_in(claim.page.doc.text)
    return claim.setting is Setting.SAMPLE and claim.name in _declared_in(claim.page.doc.text)


@lru_cache(maxsize=1)
def _declared_in(text: str) -> set[str]:
    return {"".join(names) for names in _DECLARED.findall(text)}


@lru_cache(maxsize=1)
def _shell_variables_in(text: str) -> set[str]:
    """Those that a page sets and reads itself. One that it exports is meant for a program."""
    read = set(re.findall(r"\$\{?(\w+)", text)) - set(re.findall(r"export (\w+)", text))
    return read and read.intersection(_ASSIGNED.findall(text))


def _is_an_argument(claim: Claim) -> bool:
    """A key of several words is the project's own wherever a span holds it. A flag is not."""
    return claim.name.startswith("--") or claim.setting is not Setting.SPAN


def _subcommands(page: Page, command: ShellCommand, program: int) -> Iterator[Claim]:
    for word in command.words[program + 1 : program + 3]:
        if not re.fullmatch(r"[a-z][a-z-]+", word.text):
            return
        yield Claim(page, command.block, word.start, word.end, f"$ {word.text}", Setting.COMMAND)


def _claims_in_block(page: Page, block: Block) -> Iterator[Claim]:
    text = page.doc.text
    for part in block.inlines:
        if part.kind not in ("text", "code"):
            continue
        setting = setting_of(block, part)
        written = text[part.start : part.end]
        # Most text is prose without either mark, which then needs no search.
        if setting is Setting.PROSE and "_" not in written and "--" not in written:
            continue
        patterns = [each for mark, each in (("_", _VARIABLE), ("--", _FLAG)) if mark in written]
        if setting is Setting.SPAN:
            patterns += _HYPHENATED, _DISTINCTIVE
            yield from _plain_name(page, block, part)
        elif setting is Setting.SAMPLE:
            patterns.append(_DISTINCTIVE)
        elif setting is Setting.COMMAND:
            patterns.append(_HYPHENATED)
        for match in (each for pattern in patterns for each in pattern.finditer(written)):
            if not _FILE_NAME.fullmatch(written, match.end()):
                start, end = part.start + match.start(), part.start + match.end()
                yield Claim(page, block, start, end, match[0], setting)
    if block.kind != "code":
        for match in (m for each in _VALUES for m in each.finditer(text, block.start, block.end)):
            name = f"{match['key']} = {match['value']}"
            yield ValueClaim(page, block, *match.span("value"), name, Setting.SPAN)


def _plain_name(page: Page, block: Block, part: Inline) -> Iterator[Claim]:
    """A single word counts if it is called, or is written like a type."""
    match = _WHOLE_SPAN.fullmatch(page.doc.text, part.start, part.end)
    if match and not is_source(part.value):
        name = match[1]
        if match[2] or (name[0].isupper() and name[1:].islower() and page.doc.kind.standing):
            yield Claim(page, block, *match.span(1), name, Setting.SPAN)


def setting_of(block: Block, part: Inline) -> Setting:
    if block.kind != "code":
        return Setting.SPAN if part.kind == "code" else Setting.PROSE
    is_shell = block.language in (*SHELL_LANGUAGES, *UNLABELLED)
    return Setting.COMMAND if is_shell else Setting.SAMPLE

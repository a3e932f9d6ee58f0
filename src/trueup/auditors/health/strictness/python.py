"""Python's type checkers, and how much of the code is annotated."""

import re
from collections.abc import Iterator, Sequence

from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.strictness import Strictness
from trueup.auditors.health.verdict import Status
from trueup.facts.file_kinds import Role
from trueup.facts.files import folder_of
from trueup.facts.packages import formats
from trueup.model import Span
from trueup.repo.tree import ancestors, join

CONFIGS = (
    "mypy.ini",
    ".mypy.ini",
    "pyrightconfig.json",
    "pyproject.toml",
    "setup.cfg",
    "ty.toml",
    "pyrefly.toml",
)
_CHECKERS = "mypy pyright basedpyright ty pyrefly pyre-check pytype"
_SECTION = re.compile(
    r"(?m)^\[(?:tool\.)?(mypy|pyright|basedpyright|ty|pyrefly)(\.\w+)?\].*((?>\n(?!\[).*)*+)"
)
_STRICT = re.compile(
    r"""(?imx) (?:^|[{,]) [ \t]* ["']? (?:
        (?:strict|disallow_untyped_defs) ["']? \s*[=:]\s* (?: true | 1 | yes | \[\s*["'] )
        | typeCheckingMode ["']? \s*[=:]\s* ["'] (?:strict|all|recommended) )"""
)
_RUNNERS = (
    ".pre-commit-config.yaml tox.ini noxfile.py Makefile justfile workflows/*.y*ml .gitlab-ci.yml"
)
# A share needs no syntax tree, which for a large project would take longer than all the rest.
_SIGNATURE = re.compile(
    r"def(?<!\wdef) \w+(?:\[[^\]\n]*\])?\(((?>[^()]++|\((?>[^()]++|\([^()]*+\))*+\))*+)\)\s*(->)?"
)
_TYPED = re.compile(r"(?:\A|,)\s*\**\w+\s*:")


def setting_in(codebase: Codebase, path: str) -> Strictness | None:
    """What a configuration file says of type checking, if anything."""
    files = codebase.files
    text = files.text(path)
    if path.endswith(".toml") and not codebase.index.settings(path, formats.read_toml):
        cause = codebase.index.causes.get(path)
        return Strictness(Status.UNKNOWN, cause, Span(path)) if cause else None
    is_dedicated = not path.endswith(("pyproject.toml", "setup.cfg", ".ini"))
    sections = [(0, len(text))] if is_dedicated else [m.span() for m in _SECTION.finditer(text)]
    for start, end in sections:
        if strict := _STRICT.search(text, start, end):
            return Strictness(
                Status.PASS, "the type checker is strict", files.span(path, *strict.span())
            )
    if not sections:
        return None
    span = files.span(path, sections[0][0], sections[0][0])
    return Strictness(Status.FAIL, "the type checker is not strict", span)


def of_package(codebase: Codebase, paths: Sequence[str]) -> Strictness:
    place = join(codebase.package_of(paths[0]).folder, "_")
    configs = dict.fromkeys(
        c for each in (paths[0], place) for c in codebase.files.upwards(each, *CONFIGS)
    )
    settings = [setting for path in configs if (setting := setting_in(codebase, path))]
    settings += _mentions(codebase, place)
    if decided := next((each for each in settings if each.is_strict), None):
        return decided
    if broken := next((each for each in settings if each.status is Status.UNKNOWN), None):
        return broken
    if not settings:
        return Strictness(Status.FAIL, "neither mypy nor pyright is set up")
    annotated, total = _annotations(codebase, paths)
    reason = f"the type checker is not strict, and {annotated:,} of {total:,} functions have types"
    return Strictness(Status.of(annotated * 2 > total), reason, settings[0].span)


def _mentions(codebase: Codebase, place: str) -> Iterator[Strictness]:
    """A checker that is installed or run, though nothing configures it."""
    for manifest, dependency in codebase.depends_on(place, _CHECKERS):
        yield Strictness(Status.FAIL, "", codebase.index.locate(manifest, dependency))
    for path in codebase.named(_RUNNERS, (Role.CONFIGURATION, Role.CI)):
        if codebase.role(path) is Role.CI or folder_of(path) in ancestors(place):
            code = codebase.code(path)
            for match in code.matches(
                [r"mypy(?![\w-]).*(?:\n\s+args:.*)?", r"pyright\b.*"], quoted=True
            ):
                is_strict = bool(re.search(r"--strict(?![\w-])", match[0]))
                yield Strictness(
                    Status.of(is_strict), "the type checker is run strictly", code.span(match)
                )


def _annotations(codebase: Codebase, paths: Sequence[str]) -> tuple[int, int]:
    """How many functions have an annotation, and how many there are."""
    signatures = [each for path in paths for each in _SIGNATURE.findall(codebase.files.text(path))]
    annotated = sum(bool(arrow or _TYPED.search(parameters)) for parameters, arrow in signatures)
    return annotated, len(signatures)

"""Whether the main languages are type-checked."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from trueup.auditors.health.codebase import Codebase, once
from trueup.auditors.health.inputs import whole_tree
from trueup.auditors.health.strictness import Strictness, others, python
from trueup.auditors.health.strictness.tsconfig import Tsconfigs, is_jsconfig
from trueup.auditors.health.survey import Survey
from trueup.auditors.health.verdict import Evidence, Status, Verdict
from trueup.facts.file_kinds import Role, is_statically_typed
from trueup.facts.files import folder_of, name_of
from trueup.model import Problem, Severity, Span
from trueup.model.phrases import counted
from trueup.repo.change import Change
from trueup.repo.tree import Tree
from trueup.text.word_lists import matches_any_glob

# A language counts from this share of the source lines.
SHARE = 0.2
_OPTIONS = {"TypeScript": "strict", "JavaScript": "checkJs"}
# The language that a configuration file is for. The first that fits wins.
_CONFIGURED = {
    "Python": " ".join(python.CONFIGS),
    "C#": "*.csproj",
    "JavaScript": "jsconfig*",
    "TypeScript": "*",
}
_BY_FILE = {"C#": others.of_csharp, "PHP": others.of_php, "Ruby": others.of_ruby}


@Survey.rule("health/no-type-safety", Severity.MINOR, [whole_tree])
def no_type_safety(survey: Survey) -> Iterator[Problem]:
    """A language with a fifth of the source lines is not type-checked. This costs 10 points.

    TypeScript needs `strict`, and JavaScript `checkJs`. Python needs mypy or pyright, either strict
    or over mostly annotated code. C# needs nullable references; PHP needs PHPStan, Psalm or
    `strict_types`; Ruby needs Sorbet or Steep. Go, Rust, Java and Kotlin pass.
    """
    if not survey.is_project:
        return
    codebase = survey.codebase
    for language, status, covered in _languages(codebase):
        if status is not Status.FAIL:
            continue
        for strictness, paths in covered.items():
            lines = counted(codebase.size(paths), "line")
            lack = f"no type safety in {lines} of {language}"
            span = strictness.span or _home_of(codebase, paths)
            yield Problem(span, language, f"{lack}: {strictness.reason}", strictness.fix)


def _home_of(codebase: Codebase, paths: list[str]) -> Span:
    """The manifest that most of these files of one language belong to, or else the first file."""
    package = Counter(map(codebase.package_of, paths)).most_common(1)[0][0]
    language = codebase.language(paths[0])
    own = (m.path for m in package.manifests if language in m.languages)
    return Span(next(own, paths[0]))


@Survey.rule("health/strict-turned-off", Severity.MINOR, change_only=True)
def strict_turned_off(survey: Survey) -> Iterator[Problem]:
    """A change turned strict type checking off.

    This covers a tsconfig and all that extend it, the settings of mypy and pyright, and nullable
    references in C#. Deleting the file that held the setting counts, if its code stays behind.
    """
    if not (change := survey.context.change):
        return
    base, head = Codebase(survey.context, change.base), survey.codebase
    before, after = _settings(base, change), _settings(head, change)
    lost = {}
    for old_path in (path for path, strictness in before.items() if strictness.is_strict):
        path = change.new_path(old_path)
        if path not in head.tree.entries:
            yield from _left_unchecked(change, base, head, path)
            continue
        now = after.get(path) or Strictness(Status.FAIL, "its setting is gone")
        is_moved = any(each.is_strict for other, each in after.items() if other not in before)
        if now.status is Status.FAIL and (path in after or not is_moved):
            lost[path] = now
    # The file that was edited stands for all those that extend it.
    for path in sorted(lost.keys() & change.touched or lost):
        message = f"this change turns strict type checking off: {lost[path].reason}"
        yield Problem(lost[path].span or Span(path), "strict", message, lost[path].fix)


def _left_unchecked(
    change: Change, base: Codebase, head: Codebase, deleted: str
) -> Iterator[Problem]:
    """The first file that a deleted configuration kept strict, and that nothing else does now."""
    name = name_of(deleted)
    language = next(each for each, names in _CONFIGURED.items() if matches_any_glob(name, names))
    for old_path in base.tree.under(folder_of(deleted)):
        path = change.new_path(old_path)
        if path in head.tree.entries and head.language(path) == language:
            was, now = _by_file(base).get(old_path), _by_file(head).get(path)
            if was and now and was.is_strict and now.status is Status.FAIL:
                message = f"deleting `{deleted}` turns strict type checking off: {now.reason}"
                yield Problem(now.span or Span(path), "strict", message, now.fix)
                return


def _settings(codebase: Codebase, change: Change) -> dict[str, Strictness]:
    """The settings that a change to these files can affect, by the file that holds each."""
    changed, versions = change.paths, (codebase.context.tree, change.base)
    found = {}
    if any(_is_tsconfig(versions, path) for path in changed):
        tsconfigs = Tsconfigs(codebase)
        for path in (each for each in tsconfigs.paths if codebase.role(each) is Role.CONFIGURATION):
            found[path] = tsconfigs.of_config(path, "checkJs" if is_jsconfig(path) else "strict")
    if any(path.endswith((".csproj", ".props")) for path in changed):
        found |= {path: others.of_csproj(codebase, path) for path in codebase.named("*.csproj")}
    for path in changed:
        is_config = name_of(path) in python.CONFIGS and codebase.role(path) is Role.CONFIGURATION
        if is_config and (setting := python.setting_in(codebase, path)):
            found[path] = setting
    return found


def _is_tsconfig(trees: Iterable[Tree], path: str) -> bool:
    """One that others extend may have any name, and may just have lost its options."""
    keys = rb'"(?:compilerOptions|extends)"'
    return path.endswith(".json") and any(re.search(keys, tree.peek(path)) for tree in trees)


@once
def _by_file(codebase: Codebase) -> dict[str, Strictness]:
    """The strictness of each source file whose language has a rule."""
    tsconfigs = Tsconfigs(codebase)
    found: dict[str, Strictness] = {}
    for package in codebase.packages:
        for language, paths in codebase.by_language(package.sources).items():
            if language in _OPTIONS:
                found |= {path: tsconfigs.of_file(path, _OPTIONS[language]) for path in paths}
            elif language in _BY_FILE:
                found |= {path: _BY_FILE[language](codebase, path) for path in paths}
            elif language == "Python":
                found |= dict.fromkeys(paths, python.of_package(codebase, paths))
            elif is_statically_typed(language):
                found |= dict.fromkeys(
                    paths, Strictness(Status.PASS, "it is statically typed", Span(paths[0]))
                )
    return found


def checked_files(codebase: Codebase) -> list[str]:
    return [path for path, each in _by_file(codebase).items() if each.status is Status.PASS]


def status_of(codebase: Codebase, paths: Sequence[str]) -> dict[str, Status]:
    """How each language ends that has its share of these files' lines."""
    strictness, total = _by_file(codebase), codebase.size(paths)
    found = {}
    for language, some in codebase.by_language(paths).items():
        lines: Counter[Status] = Counter()
        for path in (each for each in some if each in strictness):
            lines[strictness[path].status] += codebase.lines[path]
        if lines.total() and lines.total() >= total * SHARE:
            # A few stray scripts don't make a strict codebase lax.
            enough = min(total * SHARE, lines.total() / 2)
            lax, unknown = lines[Status.FAIL], lines[Status.UNKNOWN]
            unless_lax = Status.UNKNOWN if lax + unknown >= enough else Status.PASS
            found[language] = Status.FAIL if lax >= enough else unless_lax
    return found


def worst(statuses: Collection[Status]) -> Status:
    order = Status.FAIL, Status.UNKNOWN, Status.PASS
    return next((status for status in order if status in statuses), Status.NOT_APPLICABLE)


def _languages(codebase: Codebase) -> Iterator[tuple[str, Status, dict[Strictness, list[str]]]]:
    """Each main language, how it ends, and the files that end so, by their setting."""
    strictness, languages = _by_file(codebase), codebase.by_language(codebase.lines)
    for language, status in status_of(codebase, list(codebase.lines)).items():
        covered: dict[Strictness, list[str]] = {}
        for path in languages[language]:
            if strictness[path].status is status:
                covered.setdefault(strictness[path], []).append(path)
        yield language, status, covered


def judge(survey: Survey) -> Verdict:
    if not (languages := list(_languages(survey.codebase))):
        reason = "no main language has a type checker that trueup knows"
        return Verdict.of(Status.NOT_APPLICABLE, reason)
    statuses, evidence = set(), []
    for language, status, covered in languages:
        if status is not Status.FAIL:
            statuses.add(status)
            if commonest := max(covered, key=lambda each: len(covered[each]), default=None):
                evidence.append(Evidence(f"{language}: {commonest.reason}", commonest.span))
    return Verdict(worst(statuses), evidence, survey.findings_of(no_type_safety))

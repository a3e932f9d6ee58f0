"""The env template: part of the `secrets` check."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from trueup.auditors.health.codebase import Codebase, once
from trueup.auditors.health.exposure import hits_in, untracked
from trueup.auditors.health.inputs import whole_tree
from trueup.auditors.health.survey import Survey
from trueup.auditors.health.tables import is_parsed
from trueup.auditors.health.verdict import Status, Verdict, unreadable
from trueup.facts.environment import Read, is_conventional, is_env_file, is_template, reads_in
from trueup.facts.file_kinds import Role
from trueup.facts.files import count_lines, folder_of
from trueup.facts.secrets.tokens import Hit
from trueup.facts.secrets.values import Shape, shape_of
from trueup.model import Edit, Fix, Problem, Severity, Span
from trueup.model.phrases import counted, listed
from trueup.repo.tree import ancestors, join

TEMPLATE = ".env.example"
_SAMPLE_SETTINGS = """*.sample *.sample.* *_sample.* *-sample.* *.example *.example.* *_example.*
*-example.* *.template *.dist *.default.*"""
# It may be commented out, or be a name alone.
_ENTRY = r"^[ \t#]*(?:export )?(?:[\w.]+[ \t]*=|[A-Z][A-Z0-9_]+(?::|[ \t]*$))"


@Survey.rule("health/no-env-template", Severity.MINOR, [whole_tree])
def no_env_template(survey: Survey) -> Iterator[Problem]:
    """A service reads environment variables, and no template lists them. This costs 20 points.

    Whoever sets it up has to search the code for them. The patch adds a template with names only.
    A tracked `.env` that holds only placeholders counts as one, and so do sample settings that name
    most of the variables. An empty template doesn't.
    """
    if not survey.is_whole or _without_fault(survey):
        return
    codebase, stack, reads = survey.codebase, survey.stack, _service_reads(survey)
    folder = posixpath.commonpath([package.folder for package in stack.services] or [""])
    path = join(folder, TEMPLATE)
    names = sorted({read.name for read in reads_in(codebase.kinds, codebase.tree.under(folder))})
    is_empty = path in codebase.tree.entries and not codebase.kinds.is_left_out(path)
    lack = f"`{path}` lists none" if is_empty else f"there is no `{TEMPLATE}`"
    if not names:
        yield Problem(codebase.anchor, TEMPLATE, f"no env template: {lack}")
        return
    text = "".join(f"{name}=\n" for name in names)
    edits = [_appended(codebase, path, text) if is_empty else Edit(Span(path), text)]
    ignore_file = next(codebase.files.upwards(path, ".gitignore"), None)
    if ignore_file and not is_empty and codebase.tree.is_ignored(path):
        edits.append(_appended(codebase, ignore_file, f"!{TEMPLATE}\n"))
    variables = f"{counted(len(names), 'variable')} ({listed(names, most=3)})"
    message = f"no env template: the code reads {variables}, and {lack}"
    fix = None if codebase.tree.exists(path) and not is_empty else Fix(tuple(edits))
    yield Problem(reads[0].span if reads else codebase.anchor, TEMPLATE, message, fix)


@Survey.rule("health/unlisted-variable", Severity.MINOR)
def unlisted_variable(survey: Survey) -> Iterator[Problem]:
    """The code reads an environment variable that the env template doesn't list.

    This costs no points. A name that is commented out in the template counts as listed. Variables
    of the platform, such as `NODE_ENV`, and a framework's stock settings are left out.
    """
    codebase = survey.codebase
    # No template is read for a change that reads no variable.
    if not any(map(is_template, _env_files(codebase))):
        return
    if not any(reads_in(codebase.kinds, survey.paths)):
        return
    templates = _templates(codebase)
    by_folder = {folder_of(path): path for path in sorted(templates, key=len, reverse=True)}
    covered = [path for path in survey.paths if not by_folder.keys().isdisjoint(ancestors(path))]
    known = {name for path in templates for name in _words_in(codebase, path)}
    reads = [read for read in reads_in(codebase.kinds, covered, but=known) if not read.is_optional]
    readers = Counter(read.name for read in reads)
    cause = "variables that the code reads, and that no env template lists"
    for read in reads:
        if weight := readers.pop(read.name, 0):
            template = next(
                by_folder[each] for each in ancestors(read.span.path) if each in by_folder
            )
            fix = Fix((_appended(codebase, template, f"{read.name}=\n"),))
            message = f"`{read.name}` is read here, but `{template}` doesn't list it"
            yield Problem(read.span, read.name, message, fix, cause=cause, weight=weight)


def _appended(codebase: Codebase, path: str, text: str) -> Edit:
    """Add lines at the end. Without a final newline they go before the last line, to stack."""
    old = codebase.files.text(path)
    is_negation = text.startswith("!")
    if old and not old.endswith("\n") and is_negation:
        return Edit(codebase.files.span(path, len(old), len(old)), f"\n{text}")
    line = count_lines(old) + (not old or old.endswith("\n"))
    last = old.rpartition("\n")[2]
    # The last line may end a value of several lines.
    if last and not re.match(r"\s*(?:#|(?:export )?\w+\s*=(?!=*[\"']$))", last):
        line = 1
    return Edit(Span(path, line, 1, line, 1), text)


def _words_in(codebase: Codebase, path: str) -> set[str]:
    return set(re.findall(r"\w+", codebase.files.text(path)))


def _env_files(codebase: Codebase) -> list[str]:
    likely = (path for path in codebase.tree.paths if "env" in path or ".vars" in path)
    roles = Role.CONFIGURATION, Role.DOCUMENTATION
    found = (path for path in likely if is_env_file(path) and codebase.role(path) in roles)
    return sorted(found, key=lambda path: (not is_template(path), path.count("/"), path))


def _templates(codebase: Codebase) -> list[str]:
    """One that names no variable is none."""
    found = filter(is_template, _env_files(codebase))
    return [path for path in found if codebase.files.find(path, _ENTRY)]


@once
def _service_reads(survey: Survey) -> list[Read]:
    codebase, owners = survey.codebase, set(survey.stack.services)
    paths = (path for path in survey.paths if owners and codebase.package_of(path) in owners)
    reads = (read for read in reads_in(codebase.kinds, paths) if not is_conventional(read.name))
    return sorted(reads, key=lambda read: (read.is_optional, read.span))


def _is_real(hit: Hit) -> bool:
    """A default password, there to be changed, leaves an env file a template."""
    return not hit.doubt or shape_of(hit.value) is Shape.RANDOM


def judge(survey: Survey) -> Verdict:
    return _without_fault(survey) or Verdict(
        Status.PASS, faults=survey.findings_of(no_env_template)
    )


@once
def _without_fault(survey: Survey) -> Verdict | None:
    codebase, stack = survey.codebase, survey.stack
    candidates = _env_files(codebase)
    if template := next(iter(_templates(codebase)), None):
        return Verdict.of(Status.PASS, "an env template", Span(template))
    reads = _service_reads(survey)
    if not reads and not (survey.options.literal and codebase.lines):
        if not stack.services and (broken := stack.blind_spots):
            return Verdict(Status.UNKNOWN, unreadable(broken))
        if stack.services and not is_parsed(stack.language):
            return Verdict.of(Status.UNKNOWN, f"trueup can't find variables in {stack.language}")
        reason = "no service reads variables of its own, so none needs an env template"
        return Verdict.of(Status.PASS, reason)
    names = {read.name for read in reads}
    for path in codebase.named(_SAMPLE_SETTINGS, (Role.CONFIGURATION, Role.SOURCE)):
        if len(names & _words_in(codebase, path)) * 2 > len(names):
            return Verdict.of(Status.PASS, "sample settings serve as the template", Span(path))
    for path in candidates:
        words = _words_in(codebase, path)
        lists_some = words and (not reads or names & words)
        is_private = path.endswith(".envrc") or is_template(path) or path in untracked(codebase)
        if lists_some and not is_private and not any(map(_is_real, hits_in(codebase, path))):
            reason = "an env file of placeholders serves as the template"
            return Verdict.of(Status.PASS, reason, Span(path))
    return None

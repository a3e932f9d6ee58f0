"""The env template: part of the `secrets` check."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.stack import Stack
from trueup.auditors.health.verdict import Status, Verdict, unreadable
from trueup.facts.environment import Read, is_conventional, is_env_file, is_template, reads_in
from trueup.facts.file_kinds import Role
from trueup.facts.files import count_lines, folder_of
from trueup.model import Edit, Fix, Problem, Severity, Span, rule
from trueup.model.phrases import counted, listed
from trueup.repo.tree import ancestors, join

TEMPLATE = ".env.example"


@rule("health/no-env-template", Severity.MINOR)
def no_env_template(codebase: Codebase, stack: Stack, reads: Sequence[Read]) -> Iterator[Problem]:
    """A service reads environment variables, and no template lists them. This costs 20 points.

    Whoever sets it up has to search the code for them. The patch adds a template with names only.
    A tracked `.env` that holds only placeholders counts as one.
    """
    folder = posixpath.commonpath([package.folder for package in stack.services] or [""])
    path = join(folder, TEMPLATE)
    names = sorted({read.name for read in reads_in(codebase.kinds, codebase.tree.under(folder))})
    if not names:
        yield Problem(codebase.anchor, TEMPLATE, f"there is no `{TEMPLATE}`")
        return
    edits = [Edit(Span(path), "".join(f"{name}=\n" for name in names))]
    ignore_file = next(codebase.files.upwards(path, ".gitignore"), None)
    if ignore_file and codebase.tree.is_ignored(path):
        edits.append(_appended(codebase, ignore_file, f"!{TEMPLATE}\n"))
    variables = f"{counted(len(names), 'variable')} ({listed(names)})"
    message = f"the code reads {variables}, and there is no `{TEMPLATE}`"
    fix = None if codebase.tree.exists(path) else Fix(tuple(edits))
    yield Problem(reads[0].span if reads else codebase.anchor, TEMPLATE, message, fix)


@rule("health/unlisted-variable", Severity.MINOR)
def unlisted_variable(codebase: Codebase, paths: Iterable[str]) -> Iterator[Problem]:
    """The code reads an environment variable that the env template doesn't list.

    This costs no points. A name that is commented out in the template counts as listed. Variables
    of the platform, such as `NODE_ENV`, and a framework's stock settings are left out.
    """
    templates = [path for path in _env_files(codebase) if is_template(path)]
    by_folder = {folder_of(path): path for path in sorted(templates, key=len, reverse=True)}
    covered = [path for path in paths if not by_folder.keys().isdisjoint(ancestors(path))]
    if not any(reads_in(codebase.kinds, covered)):
        return
    known = {name for path in templates for name in re.findall(r"\w+", codebase.files.text(path))}
    # The set grows while it is read, which spares the files with a later read their parsing.
    for read in reads_in(codebase.kinds, covered, but=known):
        if not read.is_optional:
            known.add(read.name)
            template = next(
                by_folder[each] for each in ancestors(read.span.path) if each in by_folder
            )
            fix = Fix((_appended(codebase, template, f"{read.name}=\n"),))
            message = f"`{read.name}` is read here, but `{template}` doesn't list it"
            yield Problem(read.span, read.name, message, fix)


RULES = (no_env_template.rule, unlisted_variable.rule)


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


def _env_files(codebase: Codebase) -> list[str]:
    likely = (path for path in codebase.tree.paths if "env" in path or ".vars" in path)
    roles = Role.CONFIGURATION, Role.DOCUMENTATION
    found = (path for path in likely if is_env_file(path) and codebase.role(path) in roles)
    return sorted(found, key=lambda path: (not is_template(path), path.count("/"), path))


def judge(codebase: Codebase, stack: Stack, holding_secrets: Collection[str]) -> Verdict:
    candidates = _env_files(codebase)
    if candidates and is_template(candidates[0]):
        return Verdict.of(Status.PASS, "an env template", Span(candidates[0]))
    owners = set(stack.services)
    paths = (path for path in codebase.tree.paths if owners and codebase.package_of(path) in owners)
    reads = [read for read in reads_in(codebase.kinds, paths) if not is_conventional(read.name)]
    reads.sort(key=lambda read: (read.is_optional, read.span))
    is_wanted = reads or codebase.context.options.get("literal")
    for path in candidates if is_wanted else ():
        words = set(re.findall(r"\w+", codebase.files.text(path)))
        lists_some = not reads or any(read.name in words for read in reads)
        if words and lists_some and path not in holding_secrets and not path.endswith(".envrc"):
            return Verdict.of(
                Status.PASS, "an env file of placeholders serves as the template", Span(path)
            )
    if is_wanted:
        return Verdict(Status.PASS, faults=list(no_env_template(codebase, stack, reads)))
    if not owners and (broken := stack.blind_spots):
        return Verdict(Status.UNKNOWN, unreadable(broken))
    return Verdict.of(
        Status.PASS, "no service reads variables of its own, so none needs an env template"
    )

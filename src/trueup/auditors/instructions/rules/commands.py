"""Package scripts, Make targets, just recipes and Taskfile tasks."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from trueup.auditors.instructions.catalogue import Catalogue, Loss
from trueup.auditors.instructions.cues import is_placeholder
from trueup.auditors.instructions.invocations import Invocation, invocations_of
from trueup.auditors.instructions.page import Page
from trueup.model import Fix, Problem, Severity, rule
from trueup.repo.tree import join


@rule("instructions/dead-command", Severity.IMPORTANT)
def dead_command(page: Page, catalogue: Catalogue) -> Iterator[Problem]:
    """A command names a script, target, recipe or task that isn't defined.

    The agent's check fails, and it improvises another or skips it. This covers npm, pnpm, Yarn,
    Bun, Make, just and Task. A script file that is gone is a stale path.
    """
    for command in page.commands:
        for call in invocations_of(command):
            subject = " ".join(
                page.doc.text[call.start : call.name.end].replace("\\\n", "").split()
            )
            if page.is_wanted(subject) and (problem := _judge(page, catalogue, call, subject)):
                yield problem


def _judge(page: Page, catalogue: Catalogue, call: Invocation, subject: str) -> Problem | None:
    runner, name = call.runner, call.name.text
    path = _manifest_for(page, catalogue, call)
    if path is None or page.doc.is_template or (page.doc.published and not page.is_grounded):
        return None
    span, name_span = (
        page.span(call.start, call.name.end),
        page.span(call.name.start, call.name.end),
    )
    words = page.around(call.command.block, call.start, call.name.end)
    exists = page.tree.is_file(path)
    if exists and catalogue.manifest(runner, path).may_define(name):
        if (
            call.lacks_run
            and not catalogue.manifest(runner, path).error
            and not words.hints("gone")
        ):
            message = f"`{subject}` is no npm command: the script needs `npm run {name}`"
            return Problem(span, subject, message, Fix.replace(name_span, f"run {name}"))
        return None
    if _has_other_meaning(page, catalogue, call, path) or words.says("gone"):
        return None
    is_pinned = bool(call.folder and call.command.block.kind != "code") or call.package not in (
        None,
        "*",
    )
    elsewhere = not is_pinned and catalogue.defined_anywhere(runner, name)
    untouched = page.is_untouched(subject)
    if call.lacks_run and elsewhere and call.command.block.kind == "code" and call.command.certain:
        return Problem(span, subject, f"`{subject}` is no npm command: a script needs `npm run`")
    if elsewhere and (not untouched or call.package):
        return None
    if loss := _loss(page, catalogue, call, path, recent_only=untouched):
        if not untouched and words.hints("example", "gone", "optional", "elsewhere"):
            return None
        when = f"in {loss.commit[:7]}" if loss.commit else "in this change"
        if not loss.successor:
            message = f"the {runner.noun} `{name}` was removed from `{loss.manifest}` {when}"
            return Problem(span, subject, message)
        message = f"the {runner.noun} `{name}` was renamed to `{loss.successor}` {when}"
        needs_run = subject in (f"npm {name}",) and loss.successor not in ("test", "start")
        return Problem(
            span, subject, message, Fix.replace(name_span, "run " * needs_run + loss.successor)
        )
    if untouched or not exists or (not call.command.certain and runner.noun != "script"):
        return None
    if (call.may_be_program and not call.lacks_run) or not page.is_grounded:
        return None
    if is_placeholder(name) or words.hints("example", "gone", "optional", "elsewhere"):
        return None
    if call.lacks_run and ":" not in name and call.command.block.kind != "code":
        return None
    sure = page.doc.kind.standing and not words.is_framed
    message = f"`{path}` has no {runner.noun} `{name}`"
    return Problem(span, subject, message, severity=None if sure else Severity.MINOR)


def _manifest_for(page: Page, catalogue: Catalogue, call: Invocation) -> str | None:
    if call.package not in (None, "*"):
        return catalogue.package_path(call.runner, f"{call.package}")
    doc, change = page.doc, page.context.change
    folders = (join(base, call.folder) for base in (doc.home, *doc.bases))
    folder = next((each for each in folders if each in page.tree.folders), None)
    if folder is None:
        return None
    found = catalogue.nearest(call.runner, folder)
    if found is None and change:  # The change may have deleted the manifest itself.
        return catalogue.nearest(call.runner, folder, change.base)
    return found


def _has_other_meaning(page: Page, catalogue: Catalogue, call: Invocation, path: str) -> bool:
    """It may name a file, an installed program, or a command of a folder that the text is about."""
    runner, name = call.runner, call.name.text
    if "." in name and (call.may_be_program or runner.noun == "target"):
        return True
    if runner.noun == "target" and page.tree.exists(join(posixpath.dirname(path), name)):
        return page.tree.is_file(join(posixpath.dirname(path), name))
    if call.may_be_program and page.tree.is_file(path):
        needs = catalogue.manifest(runner, path).dependencies
        if any(name in each.lstrip("@").split("/") for each in needs):
            return True
    folders = () if call.package else page.folders_near(call.command.block)
    nearby = filter(None, (catalogue.nearest(runner, folder) for folder in folders))
    return any(catalogue.manifest(runner, each).may_define(name) for each in nearby)


def _loss(
    page: Page, catalogue: Catalogue, call: Invocation, path: str, recent_only: bool
) -> Loss | None:
    change, runner = page.context.change, call.runner
    if recent_only and not change:
        return None
    # A workspace's script counts as defined, so its removal counts too.
    changed = change.paths if change and call.package in (None, "*") and not call.folder else ()
    others = sorted(each for each in changed if posixpath.basename(each) in runner.files)
    if loss := catalogue.loss(runner, path, call.name.text, recent_only=recent_only):
        return loss
    if others and not catalogue.defined_anywhere(runner, call.name.text):
        losses = (catalogue.loss(runner, each, call.name.text, recent_only=True) for each in others)
        return next(filter(None, losses), None)
    return None

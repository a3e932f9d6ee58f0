"""The clients' settings and plugins' manifests: whether they load, and the paths that they name."""

import re
from collections.abc import Iterator
from dataclasses import replace

from trueup.auditors.contract import Context
from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.configuration.dead_paths import (
    absence_problem,
    find_absence,
    is_untouched,
    rewritten,
)
from trueup.auditors.instructions.configuration.files import (
    Entry,
    SettingsFile,
    is_manifest,
    is_relative,
    matching,
    span_of,
)
from trueup.auditors.instructions.spelling import moved_folder, respell_from
from trueup.auditors.instructions.survey import Survey
from trueup.facts.agent_settings import plugin_roots
from trueup.facts.clients import is_verified
from trueup.model import Problem, Severity
from trueup.model.phrases import listed
from trueup.repo.tree import join
from trueup.text.globs import is_glob, literal_folder, matches_ignore_patterns
from trueup.text.toml import Value

_INJECTED = re.compile(r"@\{([^{}\n]+)\}")
_DENIAL = re.compile(r"(Read|Edit|Write|MultiEdit)\((?!//|~)(\.?/)?(.+)\)")


@Survey.rule("instructions/broken-settings", Severity.BLOCKING, [inputs.client_settings])
def broken_settings(survey: Survey) -> Iterator[Problem]:
    """A client drops a settings file, or some of its hooks.

    The file doesn't parse, or lacks a key that the client needs. Claude Code takes no comments and
    no trailing commas in JSON. Its hooks are a list of `{matcher, hooks: [{type, command}]}` for
    each event, and it drops an entry of any other shape. Nothing else of a schema is checked.
    """
    # A Codex role that the configuration names takes its name and its description from there.
    named = {entry.path for file in survey.settings_files for entry in file.entries("file")}
    for file in survey.settings_files:
        source, severity = file.source, None if is_verified(file.kind.evidence) else Severity.MINOR
        lacking = [key for key in file.kind.needs if key not in file.root.fields]
        is_foreign_plugin = file.in_plugin and file.home not in plugin_roots(survey.context.tree)
        if error := file.error:
            span = source.line_span(source.line_of(error.offset))
            message = f"{file.client} ignores this file, as it doesn't parse: {error.cause}"
            yield Problem(span, "syntax", message, severity=severity)
        elif is_foreign_plugin:
            continue
        elif lacking and file.root.fields and (file.in_plugin or source.path not in named):
            message = f"{file.client} ignores this file, as it has no {listed(lacking, 'or')}"
            yield Problem(source.line_span(1), lacking[0], message, severity=severity)
        else:
            yield from _dropped_hooks(file)


def _dropped_hooks(file: SettingsFile) -> Iterator[Problem]:
    for entry in file.entries("hooks"):
        for event, groups in entry.value.fields.items():
            for value, fault in _misshapen(groups):
                span = file.source.line_span(file.source.line_of(value.start))
                message = f"{file.client} drops this `{event}` hook: {fault}"
                yield Problem(span, event, message, severity=Severity.IMPORTANT)


def _misshapen(groups: Value) -> Iterator[tuple[Value, str]]:
    if groups.kind == "table":
        yield groups, "an event takes a list"
    for group in groups.items:
        matcher, hooks = group.fields.get("matcher"), group.fields.get("hooks")
        if not hooks or hooks.kind != "array":
            yield group, "the entry needs a list called `hooks`"
        elif matcher and matcher.kind != "string":
            yield matcher, "`matcher` has to be a string"
        else:
            untyped = (hook for hook in hooks.items if "type" not in hook.fields)
            yield from ((hook, 'it needs a `type`, such as "command"') for hook in untyped)


@Survey.rule("instructions/dead-plugin-path", Severity.IMPORTANT, [inputs.client_settings])
def dead_plugin_path(survey: Survey) -> Iterator[Problem]:
    """A plugin's manifest, or a marketplace's, names something that isn't there.

    With a dead `source`, nobody can install the plugin. With a dead entry in `skills`, `agents`,
    `commands`, `hooks` or `mcpServers`, it loads without that part. A skill is named by its folder,
    and an agent by its file. Naming the `SKILL.md` is minor if the plugin loads that skill anyway,
    from its `skills` folder.
    """
    for entry in survey.entries("file", "folder", "path"):
        # A dead source is one fault, however many paths start from it.
        if is_manifest(entry.file) and survey.context.tree.is_folder(entry.base or ""):
            verb = (
                "install this plugin" if entry.name == "source" else f"load it from `{entry.name}`"
            )
            outcome = f"{entry.file.client} can't {verb}"
            problem = _dead(survey.context, entry, outcome) or _wrong_sort(survey.context, entry)
            yield from filter(None, [problem])


@Survey.rule("instructions/dead-setting", Severity.IMPORTANT, [inputs.client_settings])
def dead_setting(survey: Survey) -> Iterator[Problem]:
    """A client's settings name a file that isn't there.

    Codex refuses to start without its `model_instructions_file`, and drops a role without its
    `config_file`. This also covers OpenCode's `instructions`, Aider's `read`, an Amazon Q agent's
    `resources` and `@{path}` in a Gemini command.
    """
    context = survey.context
    for entry in survey.entries("file", "folder", "path"):
        if not is_manifest(entry.file):
            outcome = f"{entry.file.client} can't load it from `{entry.name}`"
            yield from filter(None, [_dead(context, entry, outcome)])
    for entry in survey.entries("prompt"):
        outcome = f"{entry.file.client} can't put it in the prompt"
        for match in _INJECTED.finditer(entry.value.text):
            yield from filter(None, [_dead(context, entry, outcome, match.span(1))])


def _dead(
    context: Context, entry: Entry, outcome: str, stretch: tuple[int, int] | None = None
) -> Problem | None:
    value, base, tree = entry.value, entry.base, context.tree
    start, end = stretch or (len(entry.field.prefix), len(value.text))
    written = value.text[start:end]
    if base is None or not is_relative(written) or not (stretch or entry.path is not None):
        return None
    path, is_pattern = join(base, written), is_glob(written)
    if is_pattern and matching(tree, path):
        return None
    # A pattern is judged by its folder, and one that never matched may await its first file.
    place = literal_folder(path) if is_pattern else path
    absence = find_absence(context, entry.file, place, written)
    if not absence or (is_pattern and not absence.removal):
        return None
    span, fix = span_of(entry.file.source, value, start, end), None
    if absence.meant:
        fix = rewritten(
            span, value, respell_from(written, base, absence.meant + path[len(place) :])
        )
    problem = absence_problem(entry, span, written, absence, outcome, fix)
    # Installing a plugin copies its own folder, and nothing beside it.
    leaves_plugin = is_manifest(entry.file) and fix and fix.edits[0].text.startswith("..")
    return replace(problem, fix=None) if leaves_plugin else problem


def _wrong_sort(context: Context, entry: Entry) -> Problem | None:
    path, value, fix, severity = entry.path, entry.value, None, None
    if path is None:
        return None
    span = span_of(entry.file.source, value, 0, len(value.text))
    if entry.field.holds == "folder" and context.tree.is_file(path):
        fault = "is a file, where {} takes only a folder"
        if value.text.endswith("/SKILL.md"):
            folder = value.text.removesuffix("/SKILL.md")
            fix = rewritten(span, value, "./" if folder == "." else folder)
        if _is_in_skills_folder(entry, path):
            fault += ", so it shows an error, though it finds the skill by itself"
            severity = Severity.MINOR
    elif entry.field.holds == "file" and context.tree.is_folder(path):
        fault = "is a folder, where {} takes only files"
    else:
        return None
    message = f"`{value.text}` {fault.format(entry.file.client)}"
    return Problem(span, value.text, message, fix, severity)


def _is_in_skills_folder(entry: Entry, path: str) -> bool:
    """A plugin's own list adds to that folder, while a marketplace's may choose from it."""
    folder = re.escape(join(entry.file.home, "skills"))
    return entry.field.at == "skills" and bool(re.fullmatch(rf"{folder}/[^/]+/SKILL\.md", path))


@Survey.rule("instructions/unprotected-path", Severity.IMPORTANT, [inputs.client_settings])
def unprotected_path(survey: Survey) -> Iterator[Problem]:
    """A permission rule denies a path that has moved.

    The agent is now free to read or edit what the rule was meant to protect. A rule for a path that
    was deleted, or never existed, is a precaution, and is left alone.
    """
    rules = [(e, m) for e in survey.entries("denial") if (m := _DENIAL.fullmatch(e.value.text))]
    for entry, match in rules:
        others = tuple(
            each[3] if "/" in each[3] or not each[2] else f"/{each[3]}"
            for other, each in rules
            if other.file is entry.file and each[1] == match[1]
        )
        yield from filter(None, [_unprotected(survey.context, entry, match, others)])


def _unprotected(
    context: Context, entry: Entry, rule: re.Match[str], denied: tuple[str, ...]
) -> Problem | None:
    file, pattern = entry.file, rule[3]
    path = join(file.home, pattern)
    place = literal_folder(path) if is_glob(pattern) else path
    if place == file.home or context.tree.exists(place) or context.tree.is_ignored(place):
        return None
    removal = context.history.find_removal(place, recent_only=is_untouched(context, file))
    if not removal or not (new := moved_folder(place, removal)):
        return None
    moved = respell_from(pattern, file.home, new + path[len(place) :])
    files = (each.removeprefix(f"{file.home}/") for each in context.tree.under(new) or [new])
    if moved.startswith("..") or all(matches_ignore_patterns(each, denied) for each in files):
        return None
    span, cause = span_of(file.source, entry.value, *rule.span(3)), removal.describe(place)
    message = f"{cause}, so this rule no longer keeps {file.client} away from it"
    fix = rewritten(span, entry.value, moved)
    return Problem(span, rule[0], message, fix, cause=cause).since(removal)

"""The rules about CrewAI crews."""

from __future__ import annotations

from collections.abc import Iterator

from trueup.auditors.roles.crews.classes import AGENT, TASK, crew_classes
from trueup.auditors.roles.crews.crew import Crew, Successor
from trueup.auditors.roles.fault import Audited, Checks, Fault, verdicts_of
from trueup.auditors.roles.places import CREW_MARK, crew_files, is_crew_yaml, is_surely_crew
from trueup.auditors.roles.scope import Scope
from trueup.model import Fix, Section, Severity, Span, rule


@rule("roles/crew-yaml", Severity.BLOCKING)
def crew_yaml(crew: Crew) -> Iterator[Fault]:
    """A crew's `agents.yaml` or `tasks.yaml` is missing, or doesn't parse.

    CrewAI loads both when the crew's class is made, so the crew doesn't start.
    """
    tree = crew.context.tree
    for kind, lookup in {each.kind: each for each in crew.code.lookups[::-1]}.items():
        if (missing := crew.code.paths[kind]) and not (
            tree.exists(missing) or tree.is_ignored(missing)
        ):
            yield Fault(
                lookup.span,
                missing,
                f"`{crew.code.name}` reads its {kind}s from `{missing}`, which doesn't exist",
                field=f"{lookup.span.path}:[{crew.code.name}].{kind}s_config",
                remedy=f"Restore the file, or set {kind}s_config to its new path.",
                node=crew.code.name,
            )
    for kind, file in crew.files.items():
        if error := file.error:
            path = file.source.path
            span = file.source.line_span(file.source.line_of(error.offset))
            yield Fault(
                span,
                path.rpartition("/")[2],
                f"CrewAI can't load its {kind}s: {error.cause}",
                field=path,
                remedy=f"Correct line {span.line}.",
                node=crew.code.name,
            )


@rule("roles/crew-reference", Severity.BLOCKING)
def crew_reference(crew: Crew) -> Iterator[Fault]:
    """A crew's YAML and its class name something that the other lacks.

    A task's `agent` and `context` are looked up among the methods marked `@agent` and `@task`,
    not among the YAML's keys. The class, in turn, looks its settings up by key. Either miss is a
    `KeyError` when the crew starts.
    """
    code = crew.code
    for kind, key in () if code.is_partial else ((AGENT, "agent"), (TASK, "context")):
        methods = set(code.methods[kind])
        for task, node in crew.references(key):
            if (name := node.text.strip()) not in methods:
                text = f"The {key} `{name}` of `{task}` is no `@{kind}` method of `{code.name}`"
                span = crew.files[TASK].span_of(node)
                yield _miss(span, name, text, crew.method_for(kind, name), task, key)
    for lookup in code.lookups:
        file = crew.files.get(lookup.kind)
        if file and not file.error and lookup.key not in file.entries:
            text = f"`{lookup.method}` reads `{lookup.key}`, which `{file.source.path}` lacks"
            successor = crew.key_for(lookup.kind, lookup.key)
            yield _miss(lookup.span, lookup.key, text, successor, lookup.method, "config")


def _miss(span: Span, name: str, text: str, heir: Successor | None, node: str, key: str) -> Fault:
    fix, remedy = None, f"Define {name}, or remove the reference."
    if heir:
        caveat = None if heir.is_proved else f"`{heir.name}` is only the nearest name"
        fix, remedy = Fix.replace(span, heir.name, caveat), heir.name
        text += f"; it is now `{heir.name}`" if heir.is_proved else f"; did you mean `{heir.name}`?"
    return Fault(
        span, name, text, fix, field=f"{span.path}:[{node}].{key}", remedy=remedy, node=node
    )


@rule("roles/crew-order", Severity.BLOCKING)
def crew_order(crew: Crew) -> Iterator[Fault]:
    """A task's `context` names a task that runs later.

    CrewAI refuses such a crew. Tasks run in the order of their methods, or of the list that the
    class hands to `Crew`; the order in `tasks.yaml` doesn't count.
    """
    places = {method: place for place, method in enumerate(crew.code.order)}
    readers = {each.key: each.method for each in crew.code.lookups if each.kind == TASK}
    for task, node in crew.references("context"):
        name, method = node.text.strip(), readers.get(task, "")
        if name in places and method in places and places[name] >= places[method]:
            when = "is that task itself" if name == method else "runs after it"
            span = crew.files[TASK].span_of(node)
            yield Fault(
                span,
                name,
                f"`{task}` takes context from `{name}`, which {when}",
                field=f"{span.path}:[{task}].context",
                remedy=f"Run {name} first, or take it out of the context.",
                node=task,
            )


@rule("roles/crew-output", Severity.IMPORTANT)
def crew_output(crew: Crew) -> Iterator[Fault]:
    """A task has no `expected_output`.

    It is the task's completion contract: it tells the agent when it is done, and CrewAI refuses a
    task without one. It accepts an empty string, so that is minor.
    """
    if not (file := crew.files.get(TASK)):
        return
    needed = {each.key for each in crew.code.lookups if each.kind == TASK and not each.sets_output}
    for task, (key, fields) in file.entries.items():
        output = fields.get("expected_output")
        if task not in needed or (output and (output.kind != "scalar" or output.text.strip())):
            continue
        # With no quotes or block indicator, an empty value is null.
        is_blank = bool(output and output.style)
        yield Fault(
            file.span_of(key),
            task,
            f"The task `{task}` has {'an empty' if is_blank else 'no'} `expected_output`",
            severity=Severity.MINOR if is_blank else None,
            field=f"{file.source.path}:[{task}].expected_output",
            remedy="Say in expected_output what the finished work looks like.",
        )


_TITLES: Checks = {
    crew_yaml: "Configuration (file does not load)",
    crew_reference: "Crew reference",
    crew_order: "Task order",
    crew_output: "Completion protocol",
}
CHECKS = tuple(_TITLES)


def audit(scope: Scope) -> Iterator[Audited]:
    context, tree = scope.context, scope.context.tree
    is_touched = any(is_crew_yaml(path) or path.endswith(".py") for path in scope.changed)
    if context.change and not (is_touched or scope.shows_overview):
        return
    # Searching every file for the class is slow, so it takes a file that looks like a crew's.
    if not (candidates := list(crew_files(tree))):
        return
    unclaimed = {source.path for source in candidates if is_surely_crew(source)}
    for path in tree.containing(CREW_MARK):
        source = tree.try_read(path) if path.endswith(".py") else None
        for code in crew_classes(source) if source else ():
            paths = [path, *filter(None, code.paths.values())]
            unclaimed -= set(paths)
            crew = Crew(context, code)
            is_changed = not scope.changed.isdisjoint(paths)
            if scope.wants(paths, is_changed=is_changed) and (crew.files or code.lookups):
                yield _audit_crew(scope, crew)
    for path in sorted(unclaimed):
        if scope.wants([path], is_changed=path in scope.changed):
            context.note(
                f"`{path}` was not audited: no `@CrewBase` class names it by a plain path."
            )


def _audit_crew(scope: Scope, crew: Crew) -> Audited:
    code = crew.code
    if code.is_partial:
        scope.context.note(
            f"`{code.name}` in `{code.source.path}` inherits or doesn't parse, so its tasks' "
            "`agent` and `context` were not resolved."
        )
    data = {
        "path": code.source.path,
        "format": "crewai",
        "agents": code.methods[AGENT],
        "tasks": code.methods[TASK],
    }
    counts = f"Agents: {len(code.methods[AGENT]):,}. Tasks: {len(code.methods[TASK]):,}."
    section = Section(f"The crew {code.name} in {code.source.path}", (counts,))
    verdicts = list(verdicts_of(_TITLES, crew))
    return Audited(verdicts, "agent_sets", data, [section] if scope.shows_overview else [])

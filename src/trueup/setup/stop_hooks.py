"""Adding the stop hook, for the agent clients that a repository uses."""

import json
from collections.abc import Iterator
from typing import Any

from trueup.facts.clients import StopHook, clients
from trueup.model import Edit, TrueupError
from trueup.repo.tree import Tree
from trueup.setup.steps import Step, new_file, warning
from trueup.text.jsonc import JsonError, parse_json

_RUN = "trueup stop-hook"


def missing_stop_hooks(tree: Tree) -> list[StopHook]:
    used = {
        key: client.stop_hook
        for key, client in clients().items()
        if client.stop_hook and any(map(tree.exists, client.stop_hook.signs))
    }
    needed = (hook for hook in used.values() if hook.also_runs not in used)
    return [hook for hook in needed if _RUN.encode() not in tree.peek(hook.file)]


def stop_hook_steps(tree: Tree) -> Iterator[Step]:
    for hook in missing_stop_hooks(tree):
        description = f"Add the stop hook for {hook.client} to {hook.file}. {hook.advice}"
        addition: Any = {"hooks": {hook.event: [hook.entry]}}
        if hook.file not in tree.entries:
            text = json.dumps(hook.preamble | addition, indent=2) + "\n"
            yield new_file(description, hook.file, text)
            continue
        source = tree.read(hook.file)
        try:
            holder = parse_json(source.text, comments=True)
        except JsonError as error:
            line = source.line_of(error.offset)
            raise TrueupError(f"{hook.file}:{line}: not valid JSON: {error.cause}") from error
        for key in ("hooks", hook.event):
            if key not in holder.fields:
                break
            holder, addition = holder.fields[key], addition[key]
        if holder.kind != ("array" if isinstance(addition, list) else "table"):
            yield warning(f"{hook.file} has hooks of another shape, so add `{_RUN}` by hand.")
            continue
        place = holder.start + 1
        after = source.text[place : holder.end - 1]
        margin = after[: len(after) - len(after.lstrip())]
        text = margin + json.dumps(addition)[1:-1] + "," * bool(holder.fields or holder.items)
        yield Step(description, source, (Edit(source.span(place, place), text),))

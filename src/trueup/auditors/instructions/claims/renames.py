"""The name that took a removed one's place."""

import re
from functools import lru_cache

from trueup.auditors.instructions.claims.model import Claim, Ending
from trueup.facts.definitions import Definition, Sort, can_define, definitions_in, word_of
from trueup.repo.timeline import FileVersion

# How many of a commit's new files are looked at, for one that replaced a deleted file.
_MAX_NEW_FILES = 50
_definitions = lru_cache(maxsize=2 * _MAX_NEW_FILES)(definitions_in)


def successor_of(ending: Ending[Claim]) -> str | None:
    """The name that its definition was given, if it has kept that to this day."""
    timeline, name, before = ending.timeline, ending.claim.name, ending.before
    paths = [ending.path] if ending.after.blob else _heirs_of_file(ending)
    found = [
        (new, path)
        for path in paths
        if (new := _renamed(name, before, timeline.at(path, ending.step)))
    ]
    if len(found) != 1:
        return None
    new, path = found[0]
    present = _definitions(path, timeline.at(path, 0).text)
    if " = " in name:
        values = [each for each in present if each.startswith(f"{word_of(name)} = ")]
        return values[0] if len(values) == 1 else None
    return new if new in present else None


def _heirs_of_file(ending: Ending[Claim]) -> list[str]:
    """The file that git takes for the deleted one's move, or else all that came with its end."""
    changed = ending.timeline.steps[ending.step].before
    added = [path for path in changed if not changed[path] and can_define(path)]
    if len(added) > 1:
        removal = ending.claim.page.history.find_removal(ending.path, recent_only=not ending.step)
        if removal and removal.successor in added:
            return [removal.successor]
    return added[:_MAX_NEW_FILES]


def _renamed(name: str, before: FileVersion, after: FileVersion) -> str | None:
    old, new = (_definitions(file.path, file.text) for file in (before, after))
    if name not in old:
        return None
    sort = old[name].sort
    if sort is Sort.VALUE:
        return next((n for n in new if n not in old and n.startswith(f"{word_of(name)} = ")), None)
    if name in new or not any(d.sort is sort and n not in old for n, d in new.items()):
        return None
    changed = {n: d for n, d in (old | new).items() if (n in old) != (n in new)}
    names = (each for each in changed if changed[each].sort is not Sort.VALUE)
    masked = {word for each in names for word in re.findall(r"\w+", each)}
    shape = _shape(before.text, old[name], masked)

    def alike(file: FileVersion, own: dict[str, Definition]) -> list[str]:
        rivals = (n for n, d in own.items() if n in changed and d.sort is sort)
        return [each for each in rivals if _shape(file.text, own[each], masked) == shape]

    heirs = alike(after, new)
    return heirs[0] if shape and len(heirs) == 1 and len(alike(before, old)) == 1 else None


def _shape(text: str, definition: Definition, masked: set[str]) -> str:
    """A definition without the names that changed: its line, with its body or the line above."""
    above = text[max(definition.start - 500, 0) : definition.start].split("\n")
    below = text[definition.end : definition.end + 500].split("\n")
    if below[0].rstrip().endswith((":", "{", "(", "[")) or "".join(below[1:2]).strip() == "{":
        lines = [above[-1], *[line for line in below if line.strip()][:3]]
    else:
        lines = [*above[-2:], below[0]]
    return " ".join(w for w in re.findall(r"\w+|[^\w\s-]", "\n".join(lines)) if w not in masked)

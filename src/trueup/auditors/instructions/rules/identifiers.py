"""Names from the code that the text quotes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from trueup.auditors.instructions.definitions import defined_in, is_source
from trueup.auditors.instructions.page import Page
from trueup.model import Problem, Severity, rule

_QUOTED = re.compile(r"@?(?:\w+(?:\.|::|#))*(\w+)(\(.*\))?")
# A plain word in backticks could be anything: a value, a flag, a folder.
_DISTINCTIVE = re.compile(r".*(?:[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z])")


@rule("instructions/removed-identifier", Severity.MINOR, change_only=True)
def removed_identifier(page: Page, removed: Mapping[str, str]) -> Iterator[Problem]:
    """A change removed the last definition of a name that the instructions quote.

    Agents will look for it, or call it. Only the audit of a change reports this.
    """
    for block in page.doc.blocks if any(name in page.doc.text for name in removed) else ():
        for part in block.inlines:
            match = _QUOTED.fullmatch(part.value) if part.kind == "code" else None
            if not match or match[1] not in removed or is_source(part.value):
                continue
            name = match[1]
            is_type = name[0].isupper() and name[1:].islower() and page.doc.kind.standing
            if not (match[2] or is_type or _DISTINCTIVE.match(name)) or _is_still_there(page, name):
                continue
            if not page.around(block, part.start, part.end).says("gone"):
                message = (
                    f"this change removed the last definition of `{name}`, from `{removed[name]}`"
                )
                start = page.doc.text.index(name, part.start)
                yield Problem(page.span(start, start + len(name)), name, message)


def _is_still_there(page: Page, name: str) -> bool:
    """Defined, perhaps in a way that the patterns miss: as a method, a field or an alias."""
    introduced = re.compile(rf"^[ \t]+{name}\b ?(?:[:=]|\(.*\{{$)|\bas {name}\b", re.MULTILINE)
    sources = (page.tree.try_read(path) for path in page.tree.containing(name) if is_source(path))
    return any(
        each and (name in defined_in(each) or introduced.search(each.text)) for each in sources
    )

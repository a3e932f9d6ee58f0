"""Names from the code that the text quotes."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from trueup.auditors.instructions.page import Page
from trueup.facts.definitions import defined_in, is_source
from trueup.model import Problem, Severity, rule

_QUOTED = re.compile(r"@?(?:\w+(?:\.|::|#))*(\w+)(\(.*\))?")
# A plain word in backticks could be anything: a value, a flag, a folder.
_DISTINCTIVE = re.compile(r".*(?:[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z])")


@rule("instructions/removed-identifier", Severity.MINOR, change_only=True)
def removed_identifier(page: Page, removed: Mapping[str, str]) -> Iterator[Problem]:
    """A change removed the last definition of a name that the instructions quote.

    Agents will look for it, or call it. Only the audit of a change reports this.
    """
    doc = page.doc
    quoted = {name for name, path in removed.items() if name in doc.text and _concerns(page, path)}
    quoted = {name for name in quoted if not _is_still_there(page, name)}
    for block in doc.blocks if quoted else ():
        for part in block.inlines:
            match = _QUOTED.fullmatch(part.value) if part.kind == "code" else None
            if not match or (name := match[1]) not in quoted or is_source(part.value):
                continue
            is_type = name[0].isupper() and name[1:].islower() and doc.kind.standing
            is_code = match[2] or is_type or _DISTINCTIVE.match(name)
            if is_code and not page.around(block, part.start, part.end).says("gone"):
                start = doc.text.index(name, part.start)
                message = f"this change removed the last definition of `{name}`"
                span = page.span(start, start + len(name))
                yield Problem(span, name, f"{message}, from `{removed[name]}`")


def _concerns(page: Page, path: str) -> bool:
    """A skill about any project quotes libraries, whose names this code may share by chance."""
    if page.doc.bundle and path.startswith(f"{page.doc.bundle}/"):
        return not path.endswith(".sh")
    return page.is_grounded and not page.doc.published


def _is_still_there(page: Page, name: str) -> bool:
    """Defined, perhaps in a way that the patterns miss: as a method, a field or an alias."""
    introduced = re.compile(rf"^[ \t]+{name}\b ?(?:[:=]|\(.*\{{$)|\bas {name}\b", re.MULTILINE)
    if not _DISTINCTIVE.match(name):  # A plain word that is still in use may mean anything.
        introduced = re.compile(rf"\b{name}\b")
    sources = (page.tree.try_read(path) for path in page.tree.containing(name) if is_source(path))
    return any(
        each and (name in defined_in(each.text) or introduced.search(each.text)) for each in sources
    )

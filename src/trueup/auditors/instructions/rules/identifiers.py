"""Names from the code that the text quotes."""

import re
from collections.abc import Iterator, Mapping

from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.survey import Survey
from trueup.facts.definitions import defined_in, is_source, removed_definitions
from trueup.model import Problem, Severity

_QUOTED = re.compile(r"@?(?:\w+(?:\.|::|#))*(\w+)(\(.*\))?")
# A plain word in backticks could be anything: a value, a flag, a folder.
_DISTINCTIVE = re.compile(r".*(?:[a-z0-9][A-Z]|[A-Za-z0-9]_[A-Za-z])")


@Survey.rule(
    "instructions/removed-identifier", Severity.MINOR, [inputs.removed_names], change_only=True
)
def removed_identifier(survey: Survey) -> Iterator[Problem]:
    """A change removed the last definition of a name that the instructions quote.

    Agents will look for it, or call it. Only the audit of a change reports this.
    """
    context = survey.context
    if context.change and survey.pages:
        removed = removed_definitions(context.change, context.tree, context.history)
        for page in survey.pages:
            yield from _quotes(page, removed)


def _quotes(page: Page, removed: Mapping[str, str]) -> Iterator[Problem]:
    doc = page.doc
    quoted = {name for name, path in removed.items() if name in doc.text and _concerns(page, path)}
    quoted = {name for name in quoted if not _is_still_there(page, name)}
    for block in doc.blocks:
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
    sources = map(page.tree.try_read, filter(is_source, page.tree.containing(name)))
    texts = (source.text for source in sources if source)
    return any(name in defined_in(text) or introduced.search(text) for text in texts)

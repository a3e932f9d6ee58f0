"""`@path` imports, which a client replaces with the file."""

from collections.abc import Iterator

from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.discovery import MAX_IMPORT_HOPS
from trueup.auditors.instructions.rules.links import dead_target
from trueup.auditors.instructions.survey import Survey
from trueup.facts.agent_files import is_prose
from trueup.model import Problem, Severity
from trueup.repo.tree import join


@Survey.rule("instructions/dead-import", Severity.IMPORTANT, inputs.TEXT_AND_PATHS)
def dead_import(survey: Survey) -> Iterator[Problem]:
    """An `@path` import loads nothing.

    The client skips it in silence. An import starts from the importing file's folder, and Claude
    Code follows four of them in a row at most.
    """
    hops = survey.inventory.hops
    for page in survey.pages:
        doc, tree = page.doc, page.tree
        bases = [doc.folder, *doc.linked_from] if doc.kind.imports else doc.bases
        is_deepest = doc.kind.imports and hops.get(doc.path) == MAX_IMPORT_HOPS
        for link in page.imports:
            target = tree.resolve(join(doc.folder, link.path)) or ""
            if problem := dead_target(page, link, bases, is_import=True):
                yield problem
            elif is_deepest and is_prose(target) and tree.is_file(target) and target not in hops:
                message = f"`{link.text}` never loads: imports stop at {MAX_IMPORT_HOPS} deep"
                yield Problem(page.span(link.start, link.end), link.text, message)

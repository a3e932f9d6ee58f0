"""The files that a report quotes or patches."""

from collections.abc import Iterable, Mapping

from trueup.model import Finding, Source
from trueup.model.report import SourceKey
from trueup.repo.tree import Tree


def sources_of(
    findings: Iterable[Finding], tree: Tree, foreign: Mapping[SourceKey, Source]
) -> dict[SourceKey, Source]:
    quoted, edited = set[SourceKey](), set[SourceKey]()
    for finding in findings:
        quoted.add((finding.repo, finding.path))
        if finding.fix:
            edited.update((finding.repo, edit.span.path) for edit in finding.fix.edits)
    sources = {}
    for key in sorted(quoted | edited, key=lambda key: (key[0] or "", key[1])):
        repo, path = key
        if key in foreign:
            sources[key] = foreign[key]
        elif not repo and (source := tree.try_read(path)):
            sources[key] = tree.as_stored(source) if key in edited else source
        elif key in edited and (repo or not tree.exists(path)):
            sources[key] = Source(path, "", exists=False)
    return sources

"""What a report may quote from the audited files."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from trueup.model import Finding, Source, Span
from trueup.model.report import SourceKey
from trueup.repo.tree import Tree

# The most context that a patch shows.
_CONTEXT_LINES = 3


def sources_of(
    findings: Iterable[Finding], tree: Tree, foreign: Mapping[SourceKey, Source]
) -> dict[SourceKey, Source]:
    sources = {}
    for finding in findings:
        edited = [edit.span.path for edit in finding.fix.edits] if finding.fix else []
        for path in (finding.path, *edited):
            key = finding.repo, path
            if source := foreign.get(key) or (None if finding.repo else tree.try_read(path)):
                sources[key] = source
            elif path in edited and (finding.repo or not tree.exists(path)):
                sources[key] = Source(path, "", exists=False)
    return sources


def without_secrets(findings: list[Finding], everything: Iterable[Finding]) -> list[Finding]:
    """Quote nothing from a file with a secret, and drop each patch that would show one."""
    secrets: dict[str, list[Span]] = {}
    for finding in everything:
        if finding.sensitive:
            secrets.setdefault(finding.path, []).append(finding.span)

    def is_near(span: Span) -> bool:
        first, last = span.line - _CONTEXT_LINES, span.end_line + _CONTEXT_LINES
        return any(s.line <= last and first <= s.end_line for s in secrets.get(span.path, ()))

    def guarded(finding: Finding) -> Finding:
        exposes = finding.fix and any(is_near(edit.span) for edit in finding.fix.edits)
        return replace(
            finding, sensitive=finding.path in secrets, fix=None if exposes else finding.fix
        )

    return list(map(guarded, findings)) if secrets else findings

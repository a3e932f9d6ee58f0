"""Every fix as one patch. `git apply` skips the comment lines."""

from trueup.model import Report
from trueup.report.diff import patch_of
from trueup.report.escape import printable


def render(report: Report) -> str:
    by_repo: dict[str, list[int]] = {}
    for index, finding in enumerate(report.findings):
        if finding.fix:
            by_repo.setdefault(finding.repo or "", []).append(index)
    parts = []
    for repo, indexes in sorted(by_repo.items()):
        findings = [report.findings[index] for index in indexes]
        if repo:
            parts.append(printable(f"# Apply in the root of {repo}") + "\n")
        for finding in findings:
            if finding.fix and finding.fix.caveat:
                caveat = f"# To decide first, for {finding.location}: {finding.fix.caveat}"
                parts.append(printable(caveat) + "\n")
        parts.append(patch_of(report, findings))
    return "".join(parts)

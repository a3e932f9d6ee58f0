"""The report for a terminal."""

from collections import Counter
from dataclasses import replace

from trueup.model import Report
from trueup.report.labels import tally
from trueup.report.text import render

# Of each rule, in the terminal. The other formats have them all.
_SHOWN = 10


def as_text(report: Report, colour: bool) -> str:
    seen: Counter[str] = Counter()
    shown = []
    for finding in report.findings:
        # Those with a weight are one entry already.
        seen[finding.rule] += not finding.weight
        if seen[finding.rule] <= _SHOWN:
            shown.append(finding)
    cuts = [
        f"{count - _SHOWN:,} more of `{rule}` are not shown; `--format markdown` has them all."
        for rule, count in seen.items()
        if count > _SHOWN
    ]
    short = replace(report, findings=tuple(shown), notes=(*report.notes, *cuts))
    return render(short, colour).replace(tally(short), tally(report), 1)

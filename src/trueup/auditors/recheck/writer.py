"""The list for a terminal or an agent. It is drawn from the report's data, which is redacted."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, cast

from trueup.auditors.recheck.overview import EXPLANATION
from trueup.auditors.recheck.ranking import Verdict
from trueup.model import Report
from trueup.model.phrases import counted
from trueup.report import text
from trueup.report.escape import printable


def statements_of(report: Report) -> list[dict[str, Any]]:
    return cast(list[dict[str, Any]], report.data["statements"])


def render(report: Report, colour: bool = False) -> str:
    paint, statements = text.Paint(colour), statements_of(report)
    open_ones = [each for each in statements if each["verdict"] in (None, Verdict.UNSURE)]
    parts = [
        f"{paint('bold', 'trueup')} compared {printable(report.scope)} with the instructions: "
        + _tally(statements),
        *("\n".join(text.finding_lines(report, finding, paint)) for finding in report.findings),
        *text.patches(report, paint),
        *("\n".join(_statement_lines(statement, paint)) for statement in open_ones),
        EXPLANATION if open_ones else "",
        text.note_lines(report, paint),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _tally(statements: list[dict[str, Any]]) -> str:
    verdicts = Counter(statement["verdict"] for statement in statements)
    if judged := [f"{verdicts[each]} {each}" for each in Verdict if verdicts[each]]:
        return f"of {counted(len(statements), 'statement')}, a model found {', '.join(judged)}"
    return f"{counted(len(statements), 'statement') if statements else 'nothing'} to recheck"


def _statement_lines(statement: dict[str, Any], paint: text.Paint) -> Iterator[str]:
    place = paint("bold", printable(f"{statement['path']}:{statement['line']}"))
    yield f"{place}: the model is unsure" if statement["verdict"] else place
    for number, line in enumerate(statement["text"].split("\n"), statement["line"]):
        yield paint("dim", f"{number:>5} | ") + printable(line)
    for line in statement["because"]:
        sign = "-" if line["change"] == "removed" else "+"
        where = paint("dim", printable(f"{line['path']}:{line['line']}"))
        yield f"        {where} {paint(sign, printable(sign + ' ' + line['text'].strip()))}"

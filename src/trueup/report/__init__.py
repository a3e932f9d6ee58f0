"""One module a format. Each has `render(report)`."""

from importlib import import_module

from trueup.model import Report

FORMATS = ("text", "json", "sarif", "github", "markdown", "patch", "html", "gitlab")


def render(report: Report, name: str) -> str:
    text: str = import_module(f"trueup.report.{name}").render(report)
    return text

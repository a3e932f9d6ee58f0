"""Frozen data shared by every layer. Nothing here does I/O."""

from trueup.model.errors import Obstacle, TrueupError, UnreadableError, nearest
from trueup.model.finding import Edit, Finding, Fix, Problem, Severity, Span
from trueup.model.report import Deduction, Graph, Headline, Report, Score, Section
from trueup.model.rule import Check, Rule, rule
from trueup.model.source import Source

__all__ = [
    "Check",
    "Deduction",
    "Edit",
    "Finding",
    "Fix",
    "Graph",
    "Headline",
    "Obstacle",
    "Problem",
    "Report",
    "Rule",
    "Score",
    "Section",
    "Severity",
    "Source",
    "Span",
    "TrueupError",
    "UnreadableError",
    "nearest",
    "rule",
]

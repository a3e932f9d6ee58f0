"""Frozen data shared by every layer. Nothing here does I/O."""

from trueup.model.errors import Obstacle, TrueupError, UnreadableError, nearest
from trueup.model.finding import Edit, Finding, Fix, Problem, Severity, Span
from trueup.model.report import Graph, Report, Section
from trueup.model.rule import Check, Rule, rule
from trueup.model.source import Source

__all__ = [
    "Check",
    "Edit",
    "Finding",
    "Fix",
    "Graph",
    "Obstacle",
    "Problem",
    "Report",
    "Rule",
    "Section",
    "Severity",
    "Source",
    "Span",
    "TrueupError",
    "UnreadableError",
    "nearest",
    "rule",
]

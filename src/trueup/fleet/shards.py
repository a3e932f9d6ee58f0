"""A shard's JSON report, which carries all that any format needs, and the joining of a full set."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from typing import Any

from trueup.model import Edit, Finding, Fix, Report, Rule, Severity, Source, Span, TrueupError
from trueup.report.json import SCHEMA_VERSION

KEY = "shard"
FORMAT_VERSION = 1


# The field names of the classes below are the stored format, so they don't follow the model's.
@dataclass(frozen=True)
class _Span:
    path: str
    line: int
    column: int
    end_line: int
    end_column: int


@dataclass(frozen=True)
class _Edit:
    span: _Span
    text: str


@dataclass(frozen=True)
class _Fix:
    edits: list[_Edit]
    caveat: str | None


@dataclass(frozen=True)
class _Finding:
    rule: str
    severity: Severity
    span: _Span
    subject: str
    message: str
    fix: _Fix | None
    judgment: bool
    advice: bool
    known: bool
    repo: str | None
    sensitive: bool
    fingerprint: str
    fails: bool

    @classmethod
    def of(cls, f: Finding) -> _Finding:
        fix = None
        if f.fix:
            fix = _Fix([_Edit(_Span(*astuple(e.span)), e.text) for e in f.fix.edits], f.fix.caveat)
        marks = f.judgment, f.advice, f.known, f.repo, f.sensitive, f.fingerprint, f.fails
        return cls(f.rule, f.severity, _Span(*astuple(f.span)), f.subject, f.message, fix, *marks)

    def finding(self) -> Finding:
        rule, severity, span, subject, message, _, *marks = astuple(self)
        fix = None
        if self.fix:
            edits = (Edit(Span(*astuple(each.span)), each.text) for each in self.fix.edits)
            fix = Fix(tuple(edits), self.fix.caveat)
        return Finding(rule, severity, Span(*span), subject, message, fix, *marks)


@dataclass(frozen=True)
class _Rule:
    id: str
    severity: Severity
    summary: str
    explanation: str
    judgment: bool
    advice: bool
    sensitive: bool
    opt_in: bool
    security_score: float | None
    change_only: bool

    @classmethod
    def of(cls, r: Rule) -> _Rule:
        marks = r.judgment, r.advice, r.sensitive, r.opt_in, r.security_score, r.change_only
        return cls(r.id, r.severity, r.summary, r.explanation, *marks)

    def rule(self) -> Rule:
        return Rule(*astuple(self))


@dataclass(frozen=True)
class _File:
    repo: str | None
    path: str
    raw: str
    encoding: str
    bom: str
    exists: bool


@dataclass(frozen=True)
class _Shard:
    index: int
    count: int
    # The same for all the shards of one run.
    run: str
    scope: str
    findings: list[_Finding]
    files: list[_File]
    rules: list[_Rule]


@dataclass(frozen=True)
class _Facts:
    position: int
    type: str | None
    host: bool
    state: str | None


@dataclass(frozen=True)
class _Document:
    shard: _Shard
    notes: list[str]
    matrix: dict[str, dict[str, str]]
    repositories: dict[str, _Facts]


def as_shard(report: Report, index: int, count: int, run: str) -> Report:
    files = [
        _File(repo, path, source.raw, source.encoding, source.bom.hex(), source.exists)
        for (repo, path), source in report.sources.items()
    ]
    findings = list(map(_Finding.of, report.findings))
    rules = list(map(_Rule.of, report.rules.values()))
    shard = _Shard(index, count, run, report.scope, findings, files, rules)
    carried = {"format_version": FORMAT_VERSION, **asdict(shard)}
    return replace(report, data={**report.data, KEY: carried})


def merge(texts: Iterable[tuple[str, str]]) -> Report:
    """Join JSON reports, each given with its file's name, into that of the whole run."""
    named = [(name, _read(name, text)) for name, text in texts]
    _check_complete(named)
    documents = sorted((document for _, document in named), key=lambda each: each.shard.index)
    shards = [document.shard for document in documents]
    facts = {name: each for document in documents for name, each in document.repositories.items()}
    rows = {name: row for document in documents for name, row in document.matrix.items()}
    names = sorted(facts, key=lambda name: facts[name].position)
    findings = (each.finding() for shard in shards for each in shard.findings)
    return Report(
        findings=tuple(sorted(findings, key=lambda finding: finding.order)),
        notes=tuple(sorted({note for document in documents for note in document.notes})),
        scope=shards[0].scope,
        data={
            "matrix": {name: rows[name] for name in names},
            "repositories": {name: asdict(facts[name]) for name in names},
        },
        sources={(f.repo, f.path): _source(f) for shard in shards for f in shard.files},
        rules={each.id: each.rule() for shard in shards for each in shard.rules},
    )


def _source(file: _File) -> Source:
    return Source(file.path, file.raw, file.encoding, bytes.fromhex(file.bom), file.exists)


def _read(name: str, text: str) -> _Document:
    from pydantic import TypeAdapter, ValidationError

    try:
        values: Any = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise TrueupError(f"{name}: not a JSON report ({error}); was it cut short?") from error
    if not isinstance(values, Mapping) or not isinstance(values.get(KEY), Mapping):
        advice = "write it with `trueup protocol --shard I/N --format json`"
        raise TrueupError(f"{name}: not the report of a shard; {advice}")
    versions = values.get("schema_version"), values[KEY].get("format_version")
    if versions != (SCHEMA_VERSION, FORMAT_VERSION):
        raise TrueupError(f"{name}: this trueup can't read its format; use the one that wrote it")
    try:
        document = TypeAdapter(_Document).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise TrueupError(f"{name}: a damaged report: `{place}`: {first['msg']}") from error
    if not _is_consistent(document):
        raise TrueupError(f"{name}: a damaged report: its parts don't agree; run that shard again")
    return document


def _is_consistent(document: _Document) -> bool:
    shard, rules = document.shard, {rule.id for rule in document.shard.rules}
    try:
        for file in shard.files:
            _source(file).data  # noqa: B018 - It raises if the text doesn't fit its encoding.
    except (ValueError, LookupError):
        return False
    return (
        1 <= shard.index <= shard.count
        and document.matrix.keys() == document.repositories.keys()
        and all(finding.rule in rules for finding in shard.findings)
    )


def _check_complete(named: Sequence[tuple[str, _Document]]) -> None:
    first_name, first = named[0][0], named[0][1].shard
    seen: dict[int, str] = {}
    for name, document in named:
        shard = document.shard
        if shard.count != first.count:
            cause = f"one is of {first.count} shards, and the other of {shard.count}"
            raise TrueupError(f"{first_name} and {name} are from different runs: {cause}")
        if shard.run != first.run:
            cause = "their registries, packs or flags differ"
            raise TrueupError(f"{first_name} and {name} are from different runs: {cause}")
        if shard.index in seen:
            cause = f"are both shard {shard.index}/{shard.count}; give each shard once"
            raise TrueupError(f"{seen[shard.index]} and {name} {cause}")
        seen[shard.index] = name
    if absent := first.count - len(seen):
        numbers = [n for n in range(1, min(first.count, len(seen) + 10) + 1) if n not in seen]
        listed = ", ".join(f"{number}/{first.count}" for number in numbers)
        more = f" and {absent - len(numbers):,} more" if absent > len(numbers) else ""
        raise TrueupError(
            f"missing shard {listed}{more}; a merge without it would hide its failures"
        )

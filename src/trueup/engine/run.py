"""One run: choose the auditors, audit the head, and take away what the base already had."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache

from trueup.auditors.contract import Context, Outcome
from trueup.engine import registry
from trueup.engine.config import Config, load_config
from trueup.engine.identity import subtract, with_fingerprints
from trueup.engine.policy import Policy, Request
from trueup.engine.suppression import Suppression, suppressions_in
from trueup.model import Finding, Report, Rule, Source
from trueup.model.report import SourceKey
from trueup.repo.history import History
from trueup.repo.repository import Target
from trueup.repo.tree import Tree


def run(target: Target, request: Request) -> Report:
    config = load_config(target.tree)
    policy = Policy(config, request)
    for path in config.shadowed:
        target.repo.note(
            f"The settings in {path} were not read, because {config.path} comes first."
        )
    outcomes: dict[str, Outcome] = {}
    findings: list[Finding] = []
    for name in chosen_auditors(config, request):
        context = context_for(name, target, request, config)
        if request.own_command or registry.has_work(name, context):
            outcomes[name] = outcome = registry.audit(name, context)
            findings += _introduced(name, context, target, outcome)
    rules = _rules(outcomes)
    _check_names(config, request, rules, "protocol" in outcomes or not target.change)
    judged = (policy.judge(finding, rules[finding.rule]) for finding in findings)
    kept = sorted((finding for finding in judged if finding), key=lambda finding: finding.order)
    foreign = {key: source for each in outcomes.values() for key, source in each.sources.items()}
    return Report(
        findings=tuple(kept),
        notes=tuple(target.repo.notes),
        scope=target.description,
        data={key: value for each in outcomes.values() for key, value in each.data.items()},
        sections=tuple(section for each in outcomes.values() for section in each.sections),
        sources=_sources(kept, target.tree, foreign),
        rules=rules,
    )


def chosen_auditors(config: Config, request: Request) -> tuple[str, ...]:
    configured = config.values.get("auditors")
    usual = (*registry.BY_DEFAULT, *request.also) if configured is None else configured
    # Naming a rule in full asks for its auditor.
    named = [name.partition("/")[0] for name in request.select]
    wanted = request.auditors or (*usual, *(name for name in named if name in registry.CHECKABLE))
    return tuple(name for name in registry.AUDITORS if name in wanted)


def context_for(name: str, target: Target, request: Request, config: Config) -> Context:
    policy = Policy(config, request)
    return Context(
        repo=target.repo,
        tree=target.tree,
        history=target.history,
        is_excluded=policy.is_excluded,
        is_enabled=policy.is_enabled,
        change=target.change,
        settings=config.values.get(name) or {},
        options=request.options,
        own_command=request.own_command,
        focus=request.files,
    )


def _introduced(name: str, context: Context, target: Target, outcome: Outcome) -> list[Finding]:
    findings = with_fingerprints(_unsilenced(outcome, context), target.change)
    for change in target.changes:
        if not findings or change.base_commit is None:
            break
        base_context = replace(
            context,
            tree=change.base,
            history=History(target.repo, change.base, change.base_commit, lambda: None),
            change=None,
            focus=frozenset(change.old_path(finding.path) for finding in findings),
            suspects=findings,
        )
        old = _unsilenced(registry.audit(name, base_context), base_context)
        findings = subtract(findings, target.tree, list(dict.fromkeys(old)), change)
    return findings


def _unsilenced(outcome: Outcome, context: Context) -> list[Finding]:
    @cache
    def markers(repo: str | None, path: str) -> Sequence[Suppression]:
        source = outcome.sources.get((repo, path)) if repo else context.tree.try_read(path)
        return suppressions_in(source) if source else ()

    return [
        finding
        for finding in outcome.findings
        if finding.repo or context.focus is None or finding.path in context.focus
        if not any(marker.covers(finding) for marker in markers(finding.repo, finding.path))
    ]


def _rules(outcomes: dict[str, Outcome]) -> dict[str, Rule]:
    rules = dict(registry.rules_of(registry.ENGINE))
    for name, outcome in outcomes.items():
        rules |= registry.rules_of(name) | {rule.id: rule for rule in outcome.rules}
    return rules


def _check_names(config: Config, request: Request, rules: Iterable[str], packs_read: bool) -> None:
    registry.check_rules(request.select, "--select", rules)
    registry.check_rules(request.ignore, "--ignore", rules)
    # A name may belong to a rule pack that this run had no cause to read.
    if packs_read or "protocol" not in config.values:
        registry.check_rules(config.foreign_rules, config.path, rules)


def _sources(
    findings: Iterable[Finding], tree: Tree, foreign: dict[SourceKey, Source]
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

"""Known vulnerabilities, and release lines that get no more fixes."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from trueup.auditors.health import end_of_life as calendar
from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.stack import Stack
from trueup.auditors.health.verdict import Evidence, Status, Verdict, unreadable
from trueup.facts.file_kinds import Role
from trueup.facts.files import name_of
from trueup.facts.packages.index import Use, reader_of
from trueup.facts.packages.model import ECOSYSTEMS, Manifest
from trueup.facts.packages.versions import first_fixed, sort_key
from trueup.model import Finding, Problem, Severity, Span, rule
from trueup.model.advisories import Advisory, AdvisorySource, Answer, Origin, Release
from trueup.model.phrases import counted, listed
from trueup.repo.tree import ancestors
from trueup.text.word_lists import is_among

NO_SOURCE = (
    "Vulnerabilities were not checked: there is no advisory data; `--osv-db DIR` gives some."
)


@rule("health/vulnerable-dependency", Severity.IMPORTANT, security_score=7.0)
def vulnerable_dependency(
    codebase: Codebase, uses: Iterable[Use], answer: Answer
) -> Iterator[Problem]:
    """The exact version of a direct runtime dependency has an advisory. This costs 15 points.

    The version comes from the lockfile, or from a pin in the manifest. Withdrawn and informational
    advisories don't count. If one doesn't apply to your use, list it in `ignore-advisories`.
    """
    for use in uses:
        affected = [release for release in use.releases if answer.checked.get(release)]
        if affected and not _only_tests_import(codebase, use):
            span = codebase.index.locate(use.manifest, use.dependency)
            yield from _problems(codebase, span, affected, answer)


@rule("health/vulnerable-other-dependency", Severity.MINOR, opt_in=True, security_score=4.0)
def vulnerable_other_dependency(
    codebase: Codebase, others: dict[str, list[Release]], answer: Answer
) -> Iterator[Problem]:
    """An indirect or a development dependency has an advisory. This costs no points.

    The rule is off by default, as few of these can be reached in production. With it on, every
    public package of the lockfiles is looked up.
    """
    for path, releases in others.items():
        for release in filter(answer.checked.get, releases):
            yield from _problems(
                codebase, codebase.files.locate(path, release.name), [release], answer
            )


@rule("health/end-of-life", Severity.MINOR)
def end_of_life(pins: Iterable[calendar.Pin]) -> Iterator[Problem]:
    """A framework or the pinned runtime gets no more security fixes. This costs 15 points.

    The dates come from a table that ships with trueup, and are compared with that table's date, so
    the score never changes overnight. A floor, such as `engines` or Go's `go` line, is no pin.
    """
    for pin in dict.fromkeys(pins):
        if ended := calendar.ended(pin):
            yield Problem(pin.span, pin.product, ended)


RULES = (vulnerable_dependency.rule, vulnerable_other_dependency.rule, end_of_life.rule)


def _problems(
    codebase: Codebase, span: Span, releases: Sequence[Release], answer: Answer
) -> Iterator[Problem]:
    ignored = {name.upper() for name in codebase.context.settings.get("ignore-advisories", ())}
    for group in _merged({a: None for release in releases for a in answer.checked[release]}):
        if ignored.isdisjoint(name.upper() for advisory in group for name in advisory.names):
            release = next(r for r in releases if not set(group).isdisjoint(answer.checked[r]))
            # Without the version, an upgrade that mends other flaws is not blamed for this one.
            yield Problem(span, f"{release.name} {group[0].id}", _describe(release, group))


def _merged(advisories: Iterable[Advisory]) -> list[list[Advisory]]:
    """Group the records that describe one flaw. GitHub's, which has a summary, comes first."""
    groups: list[list[Advisory]] = []
    for advisory in advisories:
        same = [group for group in groups if any(advisory.names & each.names for each in group)]
        groups = [group for group in groups if group not in same]
        groups.append([advisory, *(each for group in same for each in group)])
    for group in groups:
        group.sort(key=lambda each: (not each.id.startswith("GHSA-"), each.id))
    return sorted(groups, key=lambda group: group[0].id)


def _describe(release: Release, group: Sequence[Advisory]) -> str:
    fixes = [fix for advisory in group if (fix := first_fixed(advisory, release))]
    fix = max(fixes, key=lambda each: sort_key(release.ecosystem, each), default=None)
    aliases = sorted({name for advisory in group for name in advisory.names} - {group[0].id})
    also = f" ({', '.join(aliases[:4])})" if aliases else ""
    summary = next((" ".join(each.summary.split())[:200] for each in group if each.summary), "")
    remedy = f"first fixed in {fix}" if fix else "no fixed version is known"
    described = f"`{release.name}` {release.version} is affected by {group[0].id}{also}; {remedy}"
    return f"{described}. {summary}" if summary else described


def _only_tests_import(codebase: Codebase, use: Use) -> bool:
    """go.mod doesn't set test dependencies apart."""
    if use.manifest.ecosystem != "go":
        return False
    imported = re.compile(rf'"{re.escape(use.dependency.alias or "")}["/]')
    paths = codebase.tree.under(ancestors(use.manifest.path)[0])
    users = [p for p in paths if p.endswith(".go") and imported.search(codebase.files.text(p))]
    return bool(users) and all(codebase.role(path) is Role.TEST for path in users)


def review(codebase: Codebase, paths: Collection[str]) -> Iterator[Finding]:
    yield from end_of_life(calendar.runtime_pins(codebase, paths))
    # A catalog or a parent's properties can change the version in any manifest of its ecosystem.
    ecosystems = {each for path in paths for each in _ecosystems_of(path)}
    if ecosystems:
        manifests = [each for each in codebase.index.manifests if each.ecosystem in ecosystems]
        verdict = _judge(codebase, manifests, ())
        yield from (*verdict.faults, *verdict.warnings)


def _ecosystems_of(path: str) -> Iterator[str]:
    own = {reader_of(path, "manifests"), reader_of(path, "locks")}
    for name, entry in ECOSYSTEMS.items():
        readers = {*entry["manifests"].values(), *entry.get("locks", {}).values()}
        if own & readers or is_among(name_of(path), entry.get("shared", "")):
            yield name


def judge(codebase: Codebase, stack: Stack) -> Verdict:
    pins = calendar.runtime_pins(codebase, codebase.tree.paths)
    return _judge(codebase, codebase.index.manifests, pins)


def _judge(
    codebase: Codebase, manifests: Sequence[Manifest], pins: Iterable[calendar.Pin]
) -> Verdict:
    index, context = codebase.index, codebase.context
    declared = [
        use for each in manifests if not index.is_for_tests(each) for use in index.uses(each)
    ]
    uses = [use for use in declared if use.is_core]
    core = {release: None for use in uses for release in use.releases}
    wants_others = context.is_enabled(vulnerable_other_dependency.rule)
    others = _other_releases(codebase, declared, core) if wants_others else {}
    answer = _look_up(codebase, uses, [*core, *(each for some in others.values() for each in some)])
    for gap in answer.gaps:
        context.note(gap)
    faults = [
        *vulnerable_dependency(codebase, uses, answer),
        *end_of_life([*pins, *calendar.framework_pins(codebase, uses)]),
    ]
    evidence = unreadable(index.broken)
    if checked := sum(release in answer.checked for release in core):
        dated = f"; the newest advisory read is of {answer.dated}" if answer.dated else ""
        evidence.append(
            Evidence(f"{counted(checked, 'direct runtime dependency')} looked up{dated}")
        )
    gaps = [Evidence(gap) for gap in answer.gaps]
    if index.broken or answer.failed or (uses and not checked):
        status, evidence = Status.UNKNOWN, evidence + gaps if index.broken else gaps + evidence
    elif uses:
        status, evidence = Status.PASS, evidence + gaps
    elif manifests:
        status, evidence = (
            Status.PASS,
            [Evidence("no direct runtime dependency", Span(manifests[0].path))],
        )
    else:
        status, evidence = Status.NOT_APPLICABLE, [Evidence("no manifest that trueup reads")]
    evidence.append(Evidence(f"end-of-life dates are as of {calendar.as_of()}"))
    return Verdict(
        status, evidence, faults, list(vulnerable_other_dependency(codebase, others, answer))
    )


def _look_up(codebase: Codebase, uses: Sequence[Use], releases: Iterable[Release]) -> Answer:
    source: AdvisorySource | None = codebase.context.options.get("advisories")
    if not source:
        return Answer(gaps=[NO_SOURCE])
    wanted = sorted({release for release in releases if release.origin <= Origin.UNSURE})
    answer = source.look_up(wanted) if wanted else Answer()
    answer.gaps += _gaps(uses)
    return answer


def _other_releases(
    codebase: Codebase, uses: Sequence[Use], core: Collection[Release]
) -> dict[str, list[Release]]:
    """What else each lockfile holds, and what a manifest without one pins."""
    index = codebase.index
    # Some lockfiles don't name a package's registry. So where any direct dependency may be
    # private, every indirect one of that ecosystem may be too.
    mixed = {use.manifest.ecosystem for use in uses if Origin.PUBLIC < use.origin < Origin.LOCAL}
    direct = {release[:2]: use.origin for use in uses for release in use.releases}
    found: dict[str, dict[Release, None]] = {}
    for use in uses:
        locks = index.locks_of(use.manifest)
        for path in [each for each in locks if each not in found] if locks else [use.manifest.path]:
            lock, kept = index.lock(path), found.setdefault(path, {})
            for each in lock.releases if lock else use.releases:
                floor = Origin.UNSURE if each.ecosystem in mixed else Origin.PUBLIC
                origin = max(each.origin, direct.get(each[:2], floor))
                kept[each._replace(origin=index.settled(each.ecosystem, each.name, origin))] = None
    return {path: [each for each in kept if each not in core] for path, kept in found.items()}


def _gaps(uses: Sequence[Use]) -> Iterator[str]:
    loose = sorted(
        {u.dependency.name for u in uses if not u.releases and u.origin <= Origin.UNSURE}
    )
    private = {use.dependency.name for use in uses if use.origin is Origin.PRIVATE}
    if loose:
        yield f"Not checked, for lack of a lockfile or a pin: {listed(loose)}."
    if private:
        yield f"Not checked: {counted(len(private), 'dependency')} from git or a private registry."

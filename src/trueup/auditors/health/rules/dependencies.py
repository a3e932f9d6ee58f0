"""Known vulnerabilities, and release lines that get no more fixes."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from trueup.auditors.health.clues import BACKEND, FRONTEND
from trueup.auditors.health.codebase import Codebase, once
from trueup.auditors.health.end_of_life import ended, ends_of
from trueup.auditors.health.pins import framework_pins, runtime_pins
from trueup.auditors.health.survey import Survey
from trueup.auditors.health.verdict import NO_READER, Evidence, Status, Verdict, unreadable
from trueup.facts.file_kinds import Role
from trueup.facts.files import folder_of, name_of
from trueup.facts.packages.index import PackageUse, reader_of
from trueup.facts.packages.model import ECOSYSTEMS, Manifest
from trueup.facts.packages.versions import first_fixed, sort_key
from trueup.model import Problem, Severity, Span
from trueup.model.advisories import Advisory, AdvisoryAnswer, Origin, Release
from trueup.model.phrases import counted, listed
from trueup.text.word_lists import matches_any_glob

NO_SOURCE = (
    "Vulnerabilities were not checked: there is no advisory data; `--osv-db DIR` gives some."
)


@Survey.rule("health/vulnerable-dependency", Severity.IMPORTANT, security_score=7.0)
def vulnerable_dependency(survey: Survey) -> Iterator[Problem]:
    """The exact version of a direct runtime dependency has an advisory. This costs 15 points.

    The version comes from the lockfile, or from a pin in the manifest. Withdrawn and informational
    advisories don't count. If one doesn't apply to your use, list it in `ignore-advisories`.
    """
    codebase, answer = survey.codebase, _core_answer(survey)
    for use in core_uses(survey):
        affected = [release for release in use.releases if answer.checked.get(release)]
        if affected and not _only_tests_import(codebase, use):
            span = codebase.index.locate(use.manifest, use.dependency)
            yield from _problems(codebase, span, affected, answer)


@Survey.rule("health/vulnerable-other-dependency", Severity.MINOR, opt_in=True, security_score=4.0)
def vulnerable_other_dependency(survey: Survey) -> Iterator[Problem]:
    """An indirect or a development dependency has an advisory. This costs no points.

    The rule is off by default, as few of these can be reached in production. With it on, every
    public package of the lockfiles is looked up.
    """
    others = _other_releases(survey.codebase, _uses(survey), _core_releases(survey))
    every = _core_releases(survey).union(*others.values())
    # This is asked apart, as the score must not depend on whether this rule is on.
    _core_answer(survey)
    answer = _look_up(survey, every)
    for path, releases in others.items():
        for release in filter(answer.checked.get, releases):
            span = survey.codebase.files.locate(path, release.name)
            yield from _problems(survey.codebase, span, [release], answer)


@Survey.rule("health/end-of-life", Severity.MINOR)
def end_of_life(survey: Survey) -> Iterator[Problem]:
    """A framework or the pinned runtime gets no more security fixes. This costs 15 points.

    The dates come from a table that ships with trueup, or from `--eol-db`. They are compared with
    their own date, so the score never changes overnight. A floor, such as `engines` or Go's `go`
    line, is no pin.
    """
    runtimes = runtime_pins(survey.codebase, survey.paths)
    for pin in (*runtimes, *framework_pins(survey.codebase, core_uses(survey))):
        if message := ended(pin, survey.calendar):
            yield Problem(pin.span, pin.product, message)


def _problems(
    codebase: Codebase, span: Span, releases: Sequence[Release], answer: AdvisoryAnswer
) -> Iterator[Problem]:
    ignored = {name.upper() for name in codebase.settings.ignore_advisories}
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


def _only_tests_import(codebase: Codebase, use: PackageUse) -> bool:
    """go.mod doesn't set test dependencies apart."""
    if use.manifest.ecosystem != "go":
        return False
    imported = re.compile(rf'"{re.escape(use.dependency.alias or "")}["/]')
    paths = codebase.tree.under(folder_of(use.manifest.path))
    users = [p for p in paths if p.endswith(".go") and imported.search(codebase.files.text(p))]
    return bool(users) and all(codebase.role(path) is Role.TEST for path in users)


@once
def _manifests(survey: Survey) -> list[Manifest]:
    if survey.is_whole or not survey.context.shortcuts:
        return survey.codebase.index.manifests
    # A catalog or a parent's properties can change the version in any manifest of its ecosystem.
    if not (ecosystems := {each for path in survey.paths for each in _ecosystems_of(path)}):
        return []
    return [each for each in survey.codebase.index.manifests if each.ecosystem in ecosystems]


@once
def _uses(survey: Survey) -> list[PackageUse]:
    index = survey.codebase.index
    return [use for m in _manifests(survey) if not index.is_for_tests(m) for use in index.uses(m)]


def core_uses(survey: Survey) -> list[PackageUse]:
    return [use for use in _uses(survey) if use.is_core]


def _core_releases(survey: Survey) -> set[Release]:
    return {release for use in core_uses(survey) for release in use.releases}


@once
def _core_answer(survey: Survey) -> AdvisoryAnswer:
    return _look_up(survey, _core_releases(survey))


def _ecosystems_of(path: str) -> Iterator[str]:
    own = {reader_of(path, "manifests"), reader_of(path, "locks")}
    for name, entry in ECOSYSTEMS.items():
        readers = {*entry["manifests"].values(), *entry.get("locks", {}).values()}
        if own & readers or matches_any_glob(name_of(path), entry.get("shared", "")):
            yield name


def judge(survey: Survey) -> Verdict:
    answer, uses, manifests = _core_answer(survey), core_uses(survey), _manifests(survey)
    codebase = survey.codebase
    broken = codebase.index.broken | dict.fromkeys(codebase.unread_manifests, NO_READER)
    evidence, gaps = unreadable(broken), [Evidence(gap) for gap in answer.gaps]
    if checked := len(answer.checked):
        dated = f"; the newest advisory read is of {answer.dated}" if answer.dated else ""
        count = counted(checked, "direct runtime dependency")
        evidence.append(Evidence(f"{count} looked up{dated}"))
    status = Status.PASS
    if broken or answer.failed or (uses and not checked):
        status = Status.UNKNOWN
        # The first piece of evidence is shown as the cause.
        evidence = evidence + gaps if broken else gaps + evidence
    elif uses:
        evidence += gaps
    elif manifests:
        evidence = [Evidence("no direct runtime dependency", Span(manifests[0].path))]
    else:
        status, evidence = Status.NOT_APPLICABLE, [Evidence("no manifest that trueup reads")]
    undated = list(_undated_frameworks(survey))
    survey.gaps["end of life"] = [f"Not checked: {each.message}." for each in undated]
    evidence += [*undated, Evidence(f"end-of-life dates are as of {survey.calendar.as_of}")]
    faults = survey.findings_of(vulnerable_dependency) + survey.findings_of(end_of_life)
    return Verdict(status, evidence, faults)


def _undated_frameworks(survey: Survey) -> Iterator[Evidence]:
    """The primary frameworks that may be outdated, for all that is known."""
    pinned = {pin.product for pin in framework_pins(survey.codebase, core_uses(survey))}
    primary = (clue for field in (BACKEND, FRONTEND) for clue in survey.stack.ranked(field)[:1])
    for name, clue in {clue.name: clue for clue in primary}.items():
        # These end with their runtime.
        if "standard" in clue.entry or name == "ASP.NET Core":
            continue
        if not ends_of(name, survey.calendar):
            yield Evidence(
                f"the age of {name} is unknown, as there are no end-of-life dates for it", clue.span
            )
        elif name not in pinned:
            lack = "no runtime dependency fixes its release line"
            yield Evidence(f"the age of {name} is unknown, as {lack}", clue.span)


def _look_up(survey: Survey, releases: Iterable[Release]) -> AdvisoryAnswer:
    answer = AdvisoryAnswer(gaps=[NO_SOURCE])
    if source := survey.options.advisories:
        wanted = sorted(release for release in releases if release.origin <= Origin.UNSURE)
        answer = source.look_up(wanted) if wanted else AdvisoryAnswer()
        answer.gaps += _gaps(core_uses(survey))
    if survey.is_whole or _manifests(survey):
        survey.gaps["advisories"] = answer.gaps
    return answer


def _other_releases(
    codebase: Codebase, uses: Sequence[PackageUse], core: Collection[Release]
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


def _gaps(uses: Sequence[PackageUse]) -> Iterator[str]:
    loose = sorted(
        {u.dependency.name for u in uses if not u.releases and u.origin <= Origin.UNSURE}
    )
    private = {use.dependency.name for use in uses if use.origin is Origin.PRIVATE}
    if loose:
        yield f"Not checked, for lack of a lockfile or a pin: {listed(loose)}."
    if private:
        yield f"Not checked: {counted(len(private), 'dependency')} from git or a private registry."

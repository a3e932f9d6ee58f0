"""Versions, dependencies and the package manager."""

from collections.abc import Iterator

from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.claims.dependencies import (
    Dependencies,
    is_own_package,
    new_package_name,
)
from trueup.auditors.instructions.claims.excuses import EXCUSES, is_worded
from trueup.auditors.instructions.claims.managers import Managers, rewritten
from trueup.auditors.instructions.claims.model import Claim, Setting
from trueup.auditors.instructions.claims.versions import VersionClaim, Versions
from trueup.auditors.instructions.invocations import invocations_of
from trueup.auditors.instructions.survey import Survey
from trueup.facts.pins import Pin
from trueup.model import Fix, Problem, Severity


@Survey.rule("instructions/stale-version", Severity.MINOR, [inputs.pin_files, inputs.edited_text])
def stale_version(survey: Survey) -> Iterator[Problem]:
    """The instructions state a version that the project has moved on from.

    Agents install the old one, or write for it. The version agreed with a pin when its line was
    written, or it is a stated floor below that of the manifest.
    """
    versions = Versions(survey.context.tree)
    suspects = survey.inquiry.suspects(versions)
    endings = {each.claim: each for each in survey.inquiry.endings_of(versions, suspects)}
    for claim in suspects:
        if ending := endings.get(claim):
            pins = [pin for path, pin in versions.present_pins(claim) if path == ending.path]
            if pins and claim.line_holds(claim.restated(pins[0])):
                claim.pass_over("names_its_successor")
            elif pins:
                cause = f"`{ending.path}` moved on from {claim.subject} {ending.when}"
                yield claim.problem(f"{cause}, and has {pins[0].version}", _restate(claim, pins))
        elif _states_the_projects_floor(claim):
            path, pin = next(versions.present_pins(claim))
            if claim.is_below(pin) and not pin.is_dependency:
                cause = f"`{path}` needs {pin.tool} {pin.version} or later, not {claim.text}"
                yield claim.problem(cause, _restate(claim, [pin]))


def _states_the_projects_floor(claim: VersionClaim) -> bool:
    is_plain = claim.is_floor and claim.setting is Setting.PROSE and claim.page.doc.kind.standing
    return is_plain and is_worded(claim, "requirement") and not EXCUSES.first(claim)


def _restate(claim: VersionClaim, pins: list[Pin]) -> Fix | None:
    """Only a plain statement is safe to rewrite unseen: another may hold for that version alone."""
    if len({claim.restated(pin) for pin in pins}) > 1 or is_worded(claim, "range"):
        return None
    is_plain = claim.is_image or is_worded(claim, "requirement")
    caveat = None if is_plain else "Check that the sentence holds for the new version too."
    return Fix.replace(claim.span, claim.restated(pins[0]), caveat)


@Survey.rule("instructions/removed-dependency", Severity.MINOR, [inputs.pin_files])
def removed_dependency(survey: Survey) -> Iterator[Problem]:
    """The instructions name a dependency, a tool or a workspace package that the project dropped.

    Agents import it, run it or add it back.
    """
    for ending in survey.inquiry.endings(Dependencies(survey.inquiry)):
        claim = ending.claim
        if survey.context.change and _is_the_home_of_a_script(claim):
            claim.pass_over("reported_as_a_dead_command")
        elif not is_own_package(ending):
            yield claim.problem(f"`{claim.name}` was removed from `{ending.path}` {ending.when}")
        elif not (successor := new_package_name(ending)):
            yield claim.problem(f"the package `{claim.name}` was removed {ending.when}")
        elif claim.line_holds(successor):
            claim.pass_over("names_its_successor")
        else:
            cause = f"the package `{claim.name}` was renamed to `{successor}` {ending.when}"
            # In prose, a package's name may also be that of the product.
            is_exact = claim.setting is not Setting.PROSE or claim.name.startswith("@")
            yield claim.problem(cause, Fix.replace(claim.span, successor) if is_exact else None)


def _is_the_home_of_a_script(claim: Claim) -> bool:
    commands = (c for c in claim.page.commands if c.words[0].start < claim.start < c.words[-1].end)
    return any(call.package == claim.text for each in commands for call in invocations_of(each))


@Survey.rule("instructions/changed-package-manager", Severity.MINOR, [inputs.pin_files])
def changed_package_manager(survey: Survey) -> Iterator[Problem]:
    """A command uses the package manager that the project has left.

    It fails, or installs other versions and writes a second lockfile. This covers npm, pnpm, Yarn
    and Bun, and uv, Poetry, PDM and Pipenv.
    """
    managers = Managers(survey.context.tree)
    for ending in survey.inquiry.endings(managers):
        claim = ending.claim
        manager = managers.manager_for(claim) or ""
        if claim.line_holds(manager):
            claim.pass_over("names_its_successor")
            continue
        command = rewritten(claim, manager)
        cause = f"the project moved from {claim.name} to {manager} {ending.when}"
        yield claim.problem(cause, Fix.replace(claim.span, command) if command else None)

"""Whether a service can be built into an image."""

from collections.abc import Iterator

from trueup.auditors.health.codebase import Codebase, once
from trueup.auditors.health.inputs import whole_tree
from trueup.auditors.health.pins import DOCKERFILES, is_for_shipping
from trueup.auditors.health.survey import Survey
from trueup.auditors.health.tables import table
from trueup.auditors.health.verdict import Evidence, Status, Verdict, unreadable
from trueup.facts.file_kinds import Role
from trueup.model import Problem, Severity

# Many projects keep theirs in `build/`.
_ROLES = Role.CONFIGURATION, Role.BUILT


@Survey.rule("health/no-container", Severity.MINOR, [whole_tree])
def no_container(survey: Survey) -> Iterator[Problem]:
    """A service has no Dockerfile, Containerfile or declared image build. This costs 10 points.

    Jib, ko and buildpacks count. A development container doesn't, nor does a compose file that only
    starts databases. A library, a tool or a static client needs none, except under `--literal`.
    """
    if not survey.is_project or _without_fault(survey):
        return
    message = f"this {survey.stack.kind} has no Dockerfile, Containerfile or declared image build"
    yield Problem(survey.stack.anchor, "Dockerfile", message)


@once
def image_builds(codebase: Codebase) -> list[Evidence]:
    found = []
    for path in filter(is_for_shipping, codebase.named(DOCKERFILES, _ROLES)):
        if span := codebase.files.find(path, r"(?i)^[ \t]*FROM\s+\S+"):
            found.append(Evidence("builds an image", span))
    for build in table("deployment")["image_builds"]:
        for path in codebase.named(build["files"], (Role.CONFIGURATION, Role.CI)):
            code = codebase.code(path)
            if match := next(code.matches([build["pattern"]], quoted=True), None):
                found.append(Evidence(f"builds an image with {build['name']}", code.span(match)))
    return found


def judge(survey: Survey) -> Verdict:
    return _without_fault(survey) or Verdict(faults=survey.findings_of(no_container))


@once
def _without_fault(survey: Survey) -> Verdict | None:
    stack = survey.stack
    if builds := image_builds(survey.codebase):
        return Verdict(Status.PASS, builds)
    if stack.services or survey.options.literal:
        return None
    if broken := stack.blind_spots:
        return Verdict(Status.UNKNOWN, unreadable(broken))
    return Verdict.of(Status.NOT_APPLICABLE, f"a {stack.kind} needs no image")

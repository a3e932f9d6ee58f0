"""Whether a service can be built into an image."""

from __future__ import annotations

import re
from collections.abc import Iterator

from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.stack import Stack
from trueup.auditors.health.tables import table
from trueup.auditors.health.verdict import Evidence, Status, Verdict, unreadable
from trueup.facts.file_kinds import Role
from trueup.model import Problem, Severity, rule

DOCKERFILES = "Dockerfile* Containerfile* *.Dockerfile *.Containerfile"
# Many projects keep theirs in `build/`.
_ROLES = Role.CONFIGURATION, Role.BUILT
_NOT_FOR_SHIPPING = re.compile(
    r"(?i)(?:^|/)\.(?:devcontainer|gitpod|cursor|clusterfuzzlite)"
    r"|(?<![a-z])(?:tests?|e2e|playwright|cypress|devcontainer|dockerignore)(?![a-z])[^/]*$"
)


@rule("health/no-container", Severity.MINOR)
def no_container(stack: Stack) -> Iterator[Problem]:
    """A service has no Dockerfile, Containerfile or declared image build. This costs 10 points.

    Jib, ko and buildpacks count. A development container doesn't, nor does a compose file that only
    starts databases. A library, a tool or a static client needs none, except under `--literal`.
    """
    message = f"this {stack.kind} has no Dockerfile, Containerfile or declared image build"
    yield Problem(stack.anchor, "Dockerfile", message)


RULES = (no_container.rule,)


def is_for_shipping(path: str) -> bool:
    return not _NOT_FOR_SHIPPING.search(path)


def image_builds(codebase: Codebase) -> list[Evidence]:
    return list(_image_builds(codebase))


def _image_builds(codebase: Codebase) -> Iterator[Evidence]:
    for path in filter(is_for_shipping, codebase.named(DOCKERFILES, _ROLES)):
        if span := codebase.files.find(path, r"(?i)^[ \t]*FROM\s+\S+"):
            yield Evidence("builds an image", span)
    for build in table("deployment")["image_builds"]:
        for path in codebase.named(build["files"], (Role.CONFIGURATION, Role.CI)):
            code = codebase.code(path)
            if match := next(code.matches([build["pattern"]], quoted=True), None):
                yield Evidence(f"builds an image with {build['name']}", code.span(match))


def judge(codebase: Codebase, stack: Stack) -> Verdict:
    if builds := codebase.remembered(image_builds):
        return Verdict(Status.PASS, builds)
    if stack.services or codebase.context.options.get("literal"):
        return Verdict(faults=list(no_container(stack)))
    if broken := stack.blind_spots:
        return Verdict(Status.UNKNOWN, unreadable(broken))
    return Verdict.of(Status.NOT_APPLICABLE, f"a {stack.kind} needs no image")

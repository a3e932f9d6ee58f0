"""Whether a service describes its routes, and a library its use."""

import re
from collections.abc import Iterator
from itertools import chain, islice

from trueup.auditors.health.codebase import Codebase, once
from trueup.auditors.health.inputs import whole_tree
from trueup.auditors.health.kinds import ProjectKind
from trueup.auditors.health.stack import Stack
from trueup.auditors.health.survey import Survey
from trueup.auditors.health.tables import is_parsed, patterns, table
from trueup.auditors.health.verdict import Evidence, Status, Verdict, unreadable
from trueup.facts.file_kinds import Role
from trueup.facts.files import name_of
from trueup.model import Problem, Severity, Span
from trueup.text.word_lists import matches_any_glob

# An endpoint in a manual: after its method or a label, in a table, or as a request with curl.
_ENDPOINTS = (
    r"(?:GET|POST|PUT|PATCH|DELETE)\b[ \t|`*:\]-]+(?:https?://[^\s/]+|api)?/\S*",
    r"(?m)^[ \t*#-]*(?:URL|Endpoint|Route)[ \t`*]*:[ \t`*]*/\S+",
    r"/\S{0,200}[ \t`*]*\|[ \t`*]*(?:GET|POST|PUT|PATCH|DELETE)\b",
    r"curl .{0,200}?(?<= )(?:-[XdF]|--(?:request|data|form|json))\b.*",
)
_LEAST_ENDPOINTS = 2
_PROSE = "*.md *.mdx *.markdown *.rst *.adoc *.rdoc README README.*"
_NOT_A_MANUAL = """change* history* release* news* contributing* code_of_conduct* security*
licen[sc]e* agents.md claude.md gemini.md todo* skill.md"""
_USAGE_HEADING = (
    r"(?i)^(?:#+ |=+ |(?=.*\n[-=~]{3})).{0,30}\b(?:usage|api|examples?|reference|quick ?start"
    r"|getting started|how to use|documentation|commands|options)\b.{0,40}\n(?:[-=~]+\n)?\s*[^#\s]"
)
_CODE_BLOCK = re.compile(
    r"(?ms)^[ \t]*(?:```|~~~)[^\n]*\n(.*?)^[ \t]*(?:```|~~~)|^\.\. code[^\n]*\n(.{20})"
    # An indented block, after the sentence that leads into it.
    r"|:\n\n((?>(?: {4}|\t)(?![ \t]*[-*\d])[^\n]*\n)++)"
)
_SET_UP = re.compile(
    r"(?m)^[ \t$>]*(?:#|(?:npm|pnpm|yarn|bun|pip3?|pipx|uv|poetry|cargo|go|gem|bundle|composer"
    r"|dotnet|git|cd|make|mvn|brew|pytest|source)\b).*"
)


@Survey.rule("health/no-api-docs", Severity.MINOR, [whole_tree])
def no_api_docs(survey: Survey) -> Iterator[Problem]:
    """A service doesn't describe its routes, or a library its use. This costs 5 points.

    For a service, any of these will do: an OpenAPI, GraphQL or proto schema, a Postman collection,
    a generator that is in use, or a list of endpoints in the docs. A library or a tool needs a
    reference or a usage example.
    """
    if not survey.is_project or _without_fault(survey):
        return
    stack = survey.stack
    span = (_first_route(survey) or stack.anchor) if stack.services else survey.codebase.anchor
    if stack.kind is ProjectKind.SERVICE:
        message = "the service has routes, but no API schema, generator or list of endpoints"
    else:
        message = f"the {stack.kind} has no reference or usage documentation"
    yield Problem(span, "API documentation", message)


def judge(survey: Survey) -> Verdict:
    return _without_fault(survey) or Verdict(faults=survey.findings_of(no_api_docs))


@once
def _without_fault(survey: Survey) -> Verdict | None:
    codebase, stack, is_literal = survey.codebase, survey.stack, survey.options.literal
    if stack.services:
        if found := next(_service_docs(codebase, stack, _service_paths(survey)), None):
            return Verdict(Status.PASS, [found])
        if is_literal or _first_route(survey):
            return None
        if not is_parsed(stack.language):
            return Verdict.of(Status.UNKNOWN, f"trueup can't find routes in {stack.language}")
        return Verdict.of(Status.NOT_APPLICABLE, "the service declares no routes")
    if broken := stack.blind_spots:
        return Verdict(Status.UNKNOWN, unreadable(broken))
    if stack.kind is ProjectKind.CLIENT and not is_literal:
        return Verdict.of(Status.NOT_APPLICABLE, "a client offers no API")
    if found := next(_usage_docs(codebase), None):
        return Verdict(Status.PASS, [found])
    if stack.kind is ProjectKind.LIBRARY and stack.offers_nothing and not is_literal:
        return Verdict.of(Status.NOT_APPLICABLE, "nothing here is a package for others to use")
    return None


def _service_paths(survey: Survey) -> list[str]:
    paths = [
        path for package in survey.stack.services for path in survey.codebase.product_of(package)
    ]
    return paths + survey.codebase.named("config/routes.rb config/initializers/*.rb")


@once
def _first_route(survey: Survey) -> Span | None:
    # A client's calls can look like routes, so the likelier files go first.
    paths = sorted(
        _service_paths(survey), key=lambda p: not re.search("(?i)route|urls|controller", p)
    )
    return next(survey.codebase.search("routes", paths), None)


def _service_docs(codebase: Codebase, stack: Stack, paths: list[str]) -> Iterator[Evidence]:
    known = table("api_docs")
    roles = Role.CONFIGURATION, Role.DOCUMENTATION, Role.GENERATED, Role.TEST, Role.SOURCE
    for schema in known["schemas"]:
        for path in codebase.named(schema["files"], roles):
            if span := codebase.files.find(path, schema["pattern"]):
                yield Evidence(schema["name"], span)
    for manifest in (each for package in stack.services for each in package.manifests):
        for dependency in manifest.dependencies:
            if matches_any_glob(dependency.name, known["generators"]) and not dependency.indirect:
                span = codebase.index.locate(manifest, dependency)
                yield Evidence(f"`{dependency.name}` generates API documentation", span)
    # A generator is often set up in a package that the service only imports.
    for span in codebase.search("api_generators", dict.fromkeys([*paths, *codebase.lines])):
        yield Evidence("API documentation is generated", span)
    for path in manuals(codebase):
        text = codebase.files.text(path)
        found = [match for pattern in _ENDPOINTS for match in re.finditer(pattern, text)]
        distinct = len({match[0] for match in found})
        if distinct >= _LEAST_ENDPOINTS or (distinct and _has_one_route(codebase, paths)):
            yield Evidence("a list of endpoints", codebase.files.span(path, *found[0].span()))


def _has_one_route(codebase: Codebase, paths: list[str]) -> bool:
    routes = (codebase.code(p).matches(patterns("routes", codebase.language(p))) for p in paths)
    return len(list(islice(chain.from_iterable(routes), 2))) == 1


def _usage_docs(codebase: Codebase) -> Iterator[Evidence]:
    files = codebase.files
    for path in manuals(codebase):
        if span := files.find(path, _USAGE_HEADING):
            yield Evidence("usage or reference documentation", span)
        for block in _CODE_BLOCK.finditer(files.text(path)):
            if _SET_UP.sub("", "".join(block.groups(""))).strip():
                yield Evidence("a usage example", files.span(path, block.start(), block.start()))
    roles = set(Role) - {Role.VENDORED, Role.EXCLUDED}
    for source in table("api_docs")["references"]:
        for path in codebase.named(source["files"], roles):
            if span := files.find(path, source["pattern"]):
                yield Evidence("a generated reference", span)


@once
def manuals(codebase: Codebase) -> list[str]:
    found = codebase.named(_PROSE, (Role.DOCUMENTATION,))
    found.sort(key=lambda path: (not path.lower().startswith("readme"), "doc" not in path))
    return [
        path
        for path in found
        if not matches_any_glob(name_of(path), _NOT_A_MANUAL) and "/." not in f"/{path}"
    ]

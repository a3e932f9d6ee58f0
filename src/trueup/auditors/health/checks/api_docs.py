"""Whether a service describes its routes, and a library its use."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import chain, islice

from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.stack import Kind, Stack
from trueup.auditors.health.tables import patterns, table
from trueup.auditors.health.verdict import Evidence, Status, Verdict, unreadable
from trueup.facts.file_kinds import Role
from trueup.model import Problem, Severity, Span, rule
from trueup.text.word_lists import is_among

_ENDPOINT = re.compile(r"(?:GET|POST|PUT|PATCH|DELETE)\b[ \t|`*:\]-]+(?:https?://[^\s/]+)?/\S*")
_ENDPOINT_FIRST = re.compile(r"/\S*[ \t`*]*\|[ \t`*]*(?:GET|POST|PUT|PATCH|DELETE)\b")
_LEAST_ENDPOINTS = 2
_PROSE = "*.md *.mdx *.markdown *.rst *.adoc *.rdoc README README.txt"
_NOT_A_MANUAL = """change* history* release* news* contributing* code_of_conduct* security*
licen[sc]e* agents.md claude.md gemini.md todo* skill.md"""
_USAGE_HEADING = (
    r"(?i)^(?:#+ |=+ |(?=.*\n[-=~]{3})).{0,30}\b(?:usage|api|examples?|reference|quick ?start"
    r"|getting started|how to use|documentation|commands|options)\b.{0,40}\n(?:[-=~]+\n)?\s*[^#\s]"
)
_CODE_BLOCK = re.compile(
    r"(?ms)^[ \t]*(?:```|~~~)[^\n]*\n(.*?)^[ \t]*(?:```|~~~)|^\.\. code[^\n]*\n(.{20})"
    # An indented block, after the sentence that leads into it.
    r"|:\n\n((?:(?: {4}|\t)(?![ \t]*[-*\d])[^\n]*\n)++)"
)
_SET_UP = re.compile(
    r"(?m)^[ \t$>]*(?:#|(?:npm|pnpm|yarn|bun|pip3?|pipx|uv|poetry|cargo|go|gem|bundle|composer"
    r"|dotnet|git|cd|make|mvn|brew|pytest|source)\b).*"
)


@rule("health/no-api-docs", Severity.MINOR)
def no_api_docs(span: Span, kind: Kind) -> Iterator[Problem]:
    """A service doesn't describe its routes, or a library its use. This costs 5 points.

    For a service, any of these will do: an OpenAPI, GraphQL or proto schema, a Postman collection,
    a generator that is in use, or a list of endpoints in the docs. A library or a tool needs a
    reference or a usage example.
    """
    if kind is Kind.SERVICE:
        message = "the service has routes, but no API schema, generator or list of endpoints"
    else:
        message = f"the {kind} has no reference or usage documentation"
    yield Problem(span, "API documentation", message)


RULES = (no_api_docs.rule,)


def judge(codebase: Codebase, stack: Stack) -> Verdict:
    is_literal = codebase.context.options.get("literal")
    if stack.services:
        paths = [path for package in stack.services for path in package.sources]
        paths += codebase.named("config/routes.rb config/initializers/*.rb")
        if found := next(_service_docs(codebase, stack, paths), None):
            return Verdict(Status.PASS, [found])
        # A client's calls can look like routes, so the likelier files go first.
        paths.sort(key=lambda path: not re.search("(?i)route|urls|controller", path))
        route = next(codebase.search("routes", paths), None)
        if not route and not is_literal:
            return Verdict.of(Status.NOT_APPLICABLE, "the service declares no routes")
        return Verdict(faults=list(no_api_docs(route or stack.anchor, stack.kind)))
    if broken := stack.blind_spots:
        return Verdict(Status.UNKNOWN, unreadable(broken))
    if stack.kind is Kind.CLIENT and not is_literal:
        return Verdict.of(Status.NOT_APPLICABLE, "a client offers no API")
    if found := next(_usage_docs(codebase), None):
        return Verdict(Status.PASS, [found])
    return Verdict(faults=list(no_api_docs(codebase.anchor, stack.kind)))


def _service_docs(codebase: Codebase, stack: Stack, paths: list[str]) -> Iterator[Evidence]:
    known = table("api_docs")
    roles = Role.CONFIGURATION, Role.DOCUMENTATION, Role.GENERATED, Role.TEST
    for schema in known["schemas"]:
        for path in codebase.named(schema["files"], roles):
            if span := codebase.files.find(path, schema["pattern"]):
                yield Evidence(schema["name"], span)
    for manifest in (each for package in stack.services for each in package.manifests):
        for dependency in manifest.dependencies:
            if is_among(dependency.name, known["generators"]) and not dependency.indirect:
                span = codebase.index.locate(manifest, dependency)
                yield Evidence(f"`{dependency.name}` generates API documentation", span)
    # A generator is often set up in a package that the service only imports.
    for span in codebase.search("api_generators", dict.fromkeys([*paths, *codebase.lines])):
        yield Evidence("API documentation is generated", span)
    for path in _manuals(codebase):
        text = codebase.files.text(path)
        found = [
            *_ENDPOINT.finditer(text),
            *(_ENDPOINT_FIRST.finditer(text) if "|" in text else ()),
        ]
        distinct = len({match[0] for match in found})
        if distinct >= _LEAST_ENDPOINTS or (distinct and _has_one_route(codebase, paths)):
            yield Evidence("a list of endpoints", codebase.files.span(path, *found[0].span()))


def _has_one_route(codebase: Codebase, paths: list[str]) -> bool:
    routes = (codebase.code(p).matches(patterns("routes", codebase.language(p))) for p in paths)
    return len(list(islice(chain.from_iterable(routes), 2))) == 1


def _usage_docs(codebase: Codebase) -> Iterator[Evidence]:
    files = codebase.files
    for path in _manuals(codebase):
        if span := files.find(path, _USAGE_HEADING):
            yield Evidence("usage or reference documentation", span)
        for block in _CODE_BLOCK.finditer(files.text(path)):
            if _SET_UP.sub("", "".join(block.groups(""))).strip():
                yield Evidence("a usage example", files.span(path, block.start(), block.start()))
    for source in table("api_docs")["references"]:
        for path in codebase.named(
            source["files"], tuple(set(Role) - {Role.VENDORED, Role.EXCLUDED})
        ):
            if span := files.find(path, source["pattern"]):
                yield Evidence("a generated reference", span)


def _manuals(codebase: Codebase) -> list[str]:
    found = codebase.named(_PROSE, (Role.DOCUMENTATION,))
    found.sort(key=lambda path: (not path.lower().startswith("readme"), "doc" not in path))
    return [
        path
        for path in found
        if not is_among(path.rpartition("/")[2], _NOT_A_MANUAL) and "/." not in f"/{path}"
    ]

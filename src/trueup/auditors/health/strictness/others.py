"""C#'s nullable references, and the checkers of PHP and Ruby."""

from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.strictness import Strictness
from trueup.auditors.health.verdict import Status
from trueup.facts.packages import nuget
from trueup.model import Span

_PHP_CONFIGS = "phpstan.neon phpstan.neon.dist phpstan.dist.neon psalm.xml psalm.xml.dist"


def of_csproj(codebase: Codebase, project: str) -> Strictness:
    values = codebase.index.settings(project, nuget.properties)
    if values is None:
        return Strictness(Status.UNKNOWN, "the project or its props can't be read", Span(project))
    span = nuget.locate(codebase.files, project, r"(?i)<Nullable\b[^>]{0,300}>")
    is_on = values.get("nullable", "").lower() in ("enable", "warnings")
    reason = f"nullable reference types are {'on' if is_on else 'off'}"
    return Strictness(Status.of(is_on), reason, span)


def of_csharp(codebase: Codebase, path: str) -> Strictness:
    if span := codebase.files.find(path, r"#nullable enable"):
        return Strictness(Status.PASS, "nullable reference types are on", span)
    manifests = codebase.package_of(path).manifests
    if project := next((each.path for each in manifests if each.path.endswith(".csproj")), None):
        return of_csproj(codebase, project)
    if broken := [each for each in codebase.index.broken if each.endswith((".csproj", ".props"))]:
        return Strictness(Status.UNKNOWN, codebase.index.broken[broken[0]], Span(broken[0]))
    return Strictness(Status.FAIL, "no project turns nullable reference types on")


def of_php(codebase: Codebase, path: str) -> Strictness:
    if checker := _checker(codebase, path, _PHP_CONFIGS, "phpstan/phpstan vimeo/psalm */larastan"):
        return checker
    if span := codebase.files.find(path, r"^(?:<\?php)?[ \t]*declare\s*\(\s*strict_types\s*=\s*1"):
        return Strictness(Status.PASS, "`strict_types` is declared", span)
    return Strictness(Status.FAIL, "there is no PHPStan, Psalm or `strict_types`")


def of_ruby(codebase: Codebase, path: str) -> Strictness:
    checker = _checker(codebase, path, "sorbet/config Steepfile", "sorbet sorbet-static* steep")
    return checker or Strictness(Status.FAIL, "neither Sorbet nor Steep is set up")


def _checker(codebase: Codebase, path: str, configs: str, packages: str) -> Strictness | None:
    if config := next(codebase.files.upwards(path, *configs.split()), None):
        return Strictness(Status.PASS, "a type checker is set up", Span(config))
    if declared := next(codebase.depends_on(path, packages), None):
        return Strictness(
            Status.PASS, "a type checker is installed", codebase.index.locate(*declared)
        )
    return None

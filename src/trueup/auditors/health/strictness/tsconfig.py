"""TypeScript's `strict` and JavaScript's `checkJs`, followed through `extends`."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from trueup.auditors.health.codebase import Codebase
from trueup.auditors.health.strictness import Strictness
from trueup.auditors.health.verdict import Status
from trueup.facts.files import Files, folder_of, name_of
from trueup.facts.packages import formats
from trueup.facts.packages.formats import fits
from trueup.model import Fix, Span, UnreadableError
from trueup.repo.tree import ancestors, join
from trueup.text.globs import GlobError, matches_ignore_patterns
from trueup.text.jsonc import JsonError, parse_json, without_comments
from trueup.text.toml import Value

_MAX_DEPTH = 20
_STRICT_BY_DEFAULT_FROM = 6
_CAVEAT = "strict mode will bring up type errors, which have to be mended with it"


class _Option(NamedTuple):
    value: Any
    # The file that sets it.
    path: str


def _read(files: Files, path: str) -> dict[str, Any]:
    document = formats.read_json(files, path, comments=True)
    if not isinstance(document.get("compilerOptions") or {}, dict):
        raise UnreadableError(path, "its `compilerOptions` is not an object")
    return document


def is_jsconfig(path: str) -> bool:
    return name_of(path).startswith("jsconfig")


class Tsconfigs:
    def __init__(self, codebase: Codebase) -> None:
        self._codebase, self._files = codebase, codebase.files
        self._answers: dict[tuple[str, str], Strictness] = {}
        self._options: dict[tuple[str, str], _Option | None] = {}
        self._in_folder: dict[str, list[str]] = {}
        for path in codebase.tree.paths:
            if path.endswith((".json", ".jsonc")) and re.search(
                r"(?:^|/)(?:[tj]sconfig[^/]*|deno\.jsonc?)$", path
            ):
                self._in_folder.setdefault(folder_of(path), []).append(path)

    @property
    def paths(self) -> list[str]:
        return [path for some in self._in_folder.values() for path in some]

    def of_file(self, path: str, option: str) -> Strictness:
        if option == "checkJs" and re.search(r"@ts-check\b|@flow\b", self._files.text(path)[:1000]):
            return Strictness(Status.PASS, "the file asks to be checked", Span(path))
        for folder in ancestors(path):
            configs = self._in_folder.get(folder, [])
            # `tsconfig.json` is the shortest name, and what an editor uses.
            own = [each for each in configs if option == "checkJs" or not is_jsconfig(each)]
            if own:
                return self.of_config(self._project(min(own, key=len), path), option)
        return Strictness(Status.FAIL, f"no tsconfig or jsconfig sets `{option}`")

    def _project(self, config: str, path: str) -> str:
        """A config that only lists references hands its files on to one of them."""
        try:
            document = self._files.parsed(config, _read)
            is_hub = not document.get("include") and document.get("files") == []
            if not is_hub or not fits(document, {"references": [{"path!": "text"}]}):
                return config
            targets = [
                self._existing(join(folder_of(config), r["path"]))
                for r in document.get("references", ())
            ]
            projects = [target for target in targets if target]
            fitting = (each for each in projects if self._includes(each, path))
            return next(fitting, None) or next(iter(projects), config)
        except (UnreadableError, GlobError):
            return config

    def _includes(self, config: str, path: str) -> bool:
        listed = self._files.parsed(config, _read).get("include", ["**/*"])
        if not fits(listed, ["text"]):
            raise UnreadableError(config, "its `include` is not a list of patterns")
        return matches_ignore_patterns(
            path, tuple(f"/{join(folder_of(config), p)}" for p in listed)
        )

    def of_config(self, config: str, option: str) -> Strictness:
        if (config, option) not in self._answers:
            try:
                self._answers[config, option] = self._decide(config, option)
            except UnreadableError as error:
                self._answers[config, option] = Strictness(
                    Status.UNKNOWN, error.cause, Span(error.path)
                )
        return self._answers[config, option]

    def _decide(self, config: str, option: str) -> Strictness:
        if found := self._option(config, option, ()):
            is_on, span, fix = found.value is True, Span(found.path), None
            if written := self._written(found.path, "compilerOptions", option):
                span = self._files.span(found.path, written.start, written.end)
                if option == "strict" and not is_on:
                    fix = Fix.replace(span, "true", _CAVEAT)
            reason = f"`{option}` is {'on' if is_on else 'off'}"
            return Strictness(Status.of(is_on), reason, span, fix)
        is_deno = name_of(config).startswith("deno.")
        if option == "strict" and (is_deno or self._compiler(config) >= _STRICT_BY_DEFAULT_FROM):
            return Strictness(Status.PASS, "this compiler is strict by default", Span(config))
        options = self._written(config, "compilerOptions")
        span = self._files.span(config, *options.key) if options else Span(config)
        fix = self._insertion(config) if option == "strict" else None
        return Strictness(Status.FAIL, f"`{option}` is not set", span, fix)

    def _option(self, config: str, option: str, chain: tuple[str, ...]) -> _Option | None:
        if config in chain or len(chain) > _MAX_DEPTH:
            raise UnreadableError(config, "its `extends` goes round in a circle")
        if (config, option) not in self._options:
            document = self._files.parsed(config, _read)
            own = (document.get("compilerOptions") or {}).get(option)
            inherited = (
                self._option(base, option, (*chain, config)) for base in self._bases(config)
            )
            found = _Option(own, config) if own is not None else next(filter(None, inherited), None)
            self._options[config, option] = found
        return self._options[config, option]

    def _bases(self, config: str) -> Iterator[str]:
        """What a config extends. The last one wins, so it comes first."""
        written = self._files.parsed(config, _read).get("extends") or []
        for name in map(str, reversed(written if isinstance(written, list) else [written])):
            is_relative = name.startswith(".") and "node_modules/" not in name
            places = (
                [join(folder_of(config), name)] if is_relative else self._in_packages(config, name)
            )
            if not (base := next(filter(None, map(self._existing, places)), None)):
                raise UnreadableError(config, f"it extends `{name}`, which is not in the checkout")
            yield base

    def _in_packages(self, config: str, name: str) -> list[str]:
        name = name.rpartition("node_modules/")[2]
        places = [join(folder, f"node_modules/{name}") for folder in ancestors(config)]
        for manifest in self._codebase.index.manifests:
            if manifest.ecosystem == "npm" and f"{name}/".startswith(f"{manifest.name}/"):
                rest = f".{name[len(manifest.name) :]}"
                document = self._files.parsed(manifest.path, formats.read_json)
                exports = document.get("exports")
                target = exports.get(rest) if isinstance(exports, dict) else exports
                target = target or (document.get("tsconfig") if rest == "." else None)
                places += [
                    join(folder_of(manifest.path), p) for p in (target, rest) if isinstance(p, str)
                ]
        return places

    def _existing(self, path: str) -> str | None:
        spellings = (path, f"{path}.json", join(path, "tsconfig.json"))
        return next((each for each in spellings if self._codebase.tree.is_file(each)), None)

    def _compiler(self, config: str) -> int:
        """The major version of the TypeScript that reads a config, or 0."""
        for manifest, dependency in self._codebase.depends_on(config, "typescript"):
            version = self._codebase.index.use(manifest, dependency).releases[:1]
            major = re.search(r"\d{1,4}", version[0].version if version else dependency.wanted)
            return int(major[0]) if major else 0
        return 0

    def _written(self, config: str, *keys: str) -> Value | None:
        """A value with its place. Tools such as ts-node repeat the same keys further down."""
        try:
            value = parse_json(self._files.text(config), comments=True)
            for key in keys:
                value = value.fields[key]
        except (JsonError, KeyError):
            return None
        return value

    def _insertion(self, config: str) -> Fix | None:
        options = self._written(config, "compilerOptions")
        holder = options or self._written(config)
        if not holder or holder.kind != "table":
            return None
        # `null` leaves an option unset, but would win over a second entry before it.
        if options and (null := options.fields.get("strict")):
            return Fix.replace(self._files.span(config, null.start, null.end), "true", _CAVEAT)
        entry = '"strict": true' if options else '"compilerOptions": { "strict": true }'
        place = holder.start + 1
        rest = without_comments(self._files.text(config))[place:]
        gap = rest[: len(rest) - len(rest.lstrip())]
        _, line_end, indent = gap.rpartition("\n")
        if holder.fields:
            added = f"\n{indent}{entry}," if line_end else f"{gap[:1]}{entry},"
        else:
            added = f"\n{indent}  {entry}" if line_end else f" {entry} "
        return Fix.replace(self._files.span(config, place, place), added, _CAVEAT)

"""The rule set of a run: its registry, if one can be found, and its packs."""

import glob
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from trueup.auditors.contract import Context
from trueup.auditors.protocol.field_block import repo_field
from trueup.auditors.protocol.inputs import (
    CONFIG_FILES,
    CORE_FILE,
    REGISTRY_NAMES,
    SKILL_FOLDER,
    reads_as_registry,
    registries_in,
)
from trueup.auditors.protocol.pack import Pack
from trueup.auditors.protocol.packs import CORE, USUAL_TYPES, check_ids, core_pack, read_pack
from trueup.auditors.protocol.settings import Options, Settings
from trueup.fleet.places import is_url, slashed
from trueup.fleet.registry import Registry, read_registry
from trueup.fleet.registry.model import InlinePack, refusal
from trueup.model import Source, TrueupError, UnreadableError, nearest
from trueup.repo.checkout import FolderCheckout, read_file, subfolders
from trueup.repo.folder import is_within

MAX_SIBLINGS = 50
_SKILL_DEPTH = 3
_IN_A_TOOLS_FOLDER = re.compile(rf"(.*)/\.[\w-]+/skills/{SKILL_FOLDER}")


@dataclass(frozen=True)
class RuleSet:
    packs: Sequence[Pack]
    registry: Registry | None = None
    # The root of the repository that holds the registry.
    holder: str = ""
    # The registry and the packs, as far as they lie in the audited tree.
    own_files: frozenset[str] = frozenset()
    # Nothing named a pack, so the built-in one is only a guess.
    is_default: bool = False
    # What was left unread, and why.
    notes: Sequence[str] = ()


def read_rule_set(context: Context) -> RuleSet:
    try:
        return _Reader(context).read()
    except TrueupError:
        if not context.is_base:
            raise
    # The change mends the registry or a pack. Its base is held to the mended one.
    try:
        return _Reader(context, from_disk=True).read()
    except TrueupError:
        return RuleSet(())


class _Reader:
    def __init__(self, context: Context, *, from_disk: bool = False) -> None:
        self._context = context
        self._options = context.options_as(Options)
        self._settings = Settings.of(context.settings)
        self._root = context.repo.root
        self._from_disk = from_disk
        self._own_files: set[str] = set()
        self._notes: list[str] = []
        self._registry_folder = self._root

    def read(self) -> RuleSet:
        file = self._find_registry()
        if file is None:
            return self._rule_set(None, "")
        holder, self._registry_folder = _holder_of(file, self._root), os.path.dirname(file)
        try:
            return self._rule_set(read_registry(self._source(file)), holder)
        except TrueupError as error:
            if self._context.own_command or is_within(holder, self._root):
                raise
            # Another repository's fault must not stop a commit in this one.
            self._notes.append(f"The registry was not used: {error}")
            return self._rule_set(None, "")

    def _find_registry(self) -> str | None:
        context, options = self._context, self._options
        if options.registry:
            return options.registry
        if named := self._settings.registry:
            return self._configured(named, "registry")
        found = registries_in(context)
        if found:
            if len(found) > 1 and context.own_command:
                self._notes.append(f"Of {len(found)} registries only {found[0]} was read.")
            return os.path.join(self._root, found[0])
        return next(filter(None, map(registry_under, self._neighbours())), None)

    def _neighbours(self) -> Iterator[str]:
        own = self._context.tree.try_read(CORE_FILE)
        yield from _siblings_of(self._root, own, self._options)
        if self._options.workspace:
            yield from subfolders(self._options.workspace)

    def _configured(self, named: str, what: str) -> str | None:
        """A file that the configuration names. One in an absent sibling is no error."""
        if is_url(named):
            raise TrueupError(f"the configuration's {what} is a URL; name a file in a checkout")
        file = os.path.normpath(os.path.join(self._root, slashed(named)))
        if is_within(file, self._root) or (self._options.may_read(file) and os.path.lexists(file)):
            return file
        cause = "is not there" if self._options.may_read(file) else "lies outside the workspace"
        self._notes.append(f"The {what} `{named}` {cause}, so it was not used.")
        return None

    def _rule_set(self, registry: Registry | None, holder: str) -> RuleSet:
        wanted = self._pack_files(registry, holder)
        packs = [self._pack(each) for each in dict.fromkeys(wanted or [CORE]) if each]
        check_ids(packs)
        if registry and packs:
            _check_types(registry, [name for _, pack in packs for name in pack.types])
        in_use, own_files = [pack for _, pack in packs], frozenset(self._own_files)
        return RuleSet(in_use, registry, holder, own_files, not wanted, self._notes)

    def _pack_files(
        self, registry: Registry | None, holder: str
    ) -> Sequence[str | InlinePack | None]:
        if self._options.packs:
            return self._options.packs
        if named := self._settings.packs:
            return [each if each == CORE else self._configured(each, "pack") for each in named]
        if not registry:
            return []
        listed = registry.packs or _settings_of(holder).get("packs")
        return [self._located(each, holder) for each in listed] if isinstance(listed, list) else []

    def _located(self, pack: object, holder: str) -> str | InlinePack:
        """A registry's pack lies under the root of its repository, or else next to it."""
        if isinstance(pack, InlinePack):
            return pack
        if (path := str(pack)) == CORE:
            return CORE
        if "\0" in path:
            raise TrueupError(f"the registry's pack `{path}` holds a NUL, which no path can")
        places = [os.path.join(folder, slashed(path)) for folder in (holder, self._registry_folder)]
        return os.path.normpath(next(filter(os.path.lexists, places), places[0]))

    def _pack(self, which: str | InlinePack) -> tuple[str, Pack]:
        if isinstance(which, InlinePack):
            return which.source.path, read_pack(which.source, yaml=which.is_yaml)
        if which == CORE:
            return f"the built-in pack `{CORE}`", core_pack()
        source = self._source(which)
        return source.path, read_pack(source)

    def _source(self, file: str) -> Source:
        """From the audited tree where it has the file, since the index may differ from the disk."""
        tree, path = self._context.tree, self._context.repo.relative(file)
        if path is not None:
            self._own_files.add(path)
            if not self._from_disk and (path in tree.entries or tree.is_file(path)):
                return tree.read(path)
        shown = path or shown_path(file, self._root)
        if not self._options.may_read(file):
            raise UnreadableError(shown, "it lies outside the workspace")
        return read_file(file, shown)


def _check_types(registry: Registry, declared: Sequence[str]) -> None:
    types = [*USUAL_TYPES, *declared]
    for entry in registry.entries.values():
        if entry.type not in types:
            cause = f"no pack knows the type `{entry.type}`{nearest(entry.type, types)}"
            raise refusal(registry.path, entry.line, cause)


def shown_path(file: str, root: str) -> str:
    """From the audited root, unless that takes a long climb."""
    try:
        path = os.path.relpath(file, root).replace(os.sep, "/")
    except ValueError:  # It is on another drive.
        return file
    return file if path.startswith("../../../") else path


def registry_under(folder: str) -> str | None:
    """The registry of a repository on disk, without listing all of its files."""
    checkout = FolderCheckout(folder)
    named = _settings_of(folder).get("registry")
    if isinstance(named, str) and os.path.isfile(file := os.path.join(folder, slashed(named))):
        return os.path.normpath(file)
    for depth in range(_SKILL_DEPTH + 1):
        pattern = f"{'*/' * depth}{SKILL_FOLDER}/REPOS.*"
        for path in sorted(glob.glob(pattern, root_dir=folder, include_hidden=True)):
            if os.path.basename(path) in REGISTRY_NAMES and checkout.try_read(path):
                return os.path.join(folder, path)
    for path in (f"{prefix}{name}" for prefix in ("references/", "") for name in REGISTRY_NAMES):
        if (source := checkout.try_read(path)) and reads_as_registry(source.text):
            return os.path.join(folder, path)
    return None


def _settings_of(folder: str) -> dict[str, Any]:
    """Another repository's `[protocol]` table. Its faults are for that repository to hear of."""
    import tomli

    for source in filter(None, map(FolderCheckout(folder).try_read, CONFIG_FILES)):
        try:
            values = tomli.loads(source.text)
            return dict(values.get("tool", {}).get("trueup", values)["protocol"])
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            continue
    return {}


def _siblings_of(root: str, own: Source | None, options: Options) -> Iterator[str]:
    """The folders in a file's `own-dep-repos`, and then those in theirs, by path or by name."""
    seen, pending = {root}, [(root, own)]
    parents = "..", options.workspace_boundary or ".."
    while pending and len(seen) < MAX_SIBLINGS:
        folder, source = pending.pop(0)
        for value in repo_field(source.text if source else "", "own-dep-repos")[:MAX_SIBLINGS]:
            name, _, path = value.replace("\0", "").partition(":")
            by_name = (os.path.join(parent, name.strip()) for parent in parents)
            for guess in (slashed(path.strip()), *by_name):
                sibling = os.path.realpath(os.path.join(folder, guess))
                if sibling not in seen and options.may_read(sibling) and os.path.isdir(sibling):
                    seen.add(sibling)
                    pending.append((sibling, FolderCheckout(sibling).try_read(CORE_FILE)))
                    yield sibling


def _holder_of(registry: str, audited_root: str) -> str:
    """The root of the repository that holds a registry, which need not be a git repository."""
    folder = os.path.realpath(os.path.dirname(registry))
    if owner := _IN_A_TOOLS_FOLDER.fullmatch(folder.replace(os.sep, "/")):
        return os.path.normpath(owner[1] or "/")
    above = folder
    while not any(os.path.lexists(os.path.join(above, sign)) for sign in (".git", CORE_FILE)):
        if above == os.path.dirname(above):
            break
        above = os.path.dirname(above)
    else:
        return above
    owner = re.fullmatch(
        r"(.+?)(?:(?:/skills)?/protocol-audit)?/references", folder.replace(os.sep, "/")
    )
    if owner:
        return os.path.normpath(owner[1])
    return audited_root if is_within(folder, audited_root) else folder

"""Finding the instruction files of a tree, and the files that they import."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from trueup.auditors.instructions.document import Document
from trueup.auditors.instructions.limits import MAX_REFERENCES, read_within_limits
from trueup.auditors.instructions.references import imports_in
from trueup.facts import agent_files
from trueup.facts.agent_files import Kind
from trueup.facts.foreign import is_foreign
from trueup.model import UnreadableError
from trueup.repo.tree import Tree, ancestors, join
from trueup.text.globs import matches_ignore_patterns

MAX_IMPORT_HOPS = 4
_PLUGIN_FOLDERS = {"agents": agent_files.CLAUDE_AGENT, "commands": agent_files.CLAUDE_COMMAND}
# Pages of a skill that tell its past or address people.
_NOT_INSTRUCTIONS = ("changelog", "license", "history", "release-notes", "releases")


@dataclass
class Inventory:
    documents: dict[str, Document] = field(default_factory=dict)
    unreadable: list[UnreadableError] = field(default_factory=list)
    # How many imports lead to a file, by the shortest way from one that a client loads by itself.
    hops: dict[str, int] = field(default_factory=dict)


def discover(tree: Tree, include: Sequence[str] = ()) -> Inventory:
    inventory = Inventory()
    # Real files go first, so that a link to one adds nothing but a place it is read from.
    candidates = sorted(_candidates(tree, tuple(include)), key=lambda each: tree.is_link(each[0]))
    for path, kind, home, bundle, published in candidates:
        real = tree.resolve(path)
        if real is not None and (real in tree.folders or _comes_later(tree, real)):
            continue
        if known := inventory.documents.get(real or path):
            places = (*known.linked_from, posixpath.dirname(path))
            kind = known.kind._replace(imports=known.kind.imports or kind.imports)
            inventory.documents[known.path] = replace(known, kind=kind, linked_from=places)
            continue
        try:
            source = read_within_limits(tree, real if real and tree.is_file(real) else path)
        except UnreadableError as error:
            inventory.unreadable.append(error)
            continue
        places = () if real == path else (posixpath.dirname(path),)
        inventory.documents[source.path] = Document(source, kind, home, bundle, places, published)
    _follow_imports(tree, inventory)
    inventory.unreadable += _dangling_links(tree)
    return inventory


def _candidates(
    tree: Tree, include: tuple[str, ...]
) -> Iterator[tuple[str, Kind, str, str | None, bool]]:
    prose = [path for path in tree.paths if agent_files.is_prose(path)]
    skills = {posixpath.dirname(path) for path in prose if posixpath.basename(path) == "SKILL.md"}
    plugins = {f.removesuffix(".claude-plugin").rstrip("/") for f in tree.folders if _is_plugin(f)}
    linked = set(_skill_links(tree).values()) if skills else set()
    for path in prose:
        if include and matches_ignore_patterns(path, include) and not agent_files.classify(path):
            yield path, agent_files.INCLUDED, "", None, False
            continue
        found = agent_files.classify(path)
        above = ancestors(path) if found or skills or plugins else []
        # A skill at the root doesn't make every page of the repository its own.
        skill = next(
            (f for f in above if f in skills and (f or path.startswith(("SKILL", "ref")))), None
        )
        if not found and skill is not None and path.endswith(".md"):
            found = agent_files.SKILL_PAGE, skill
        if found and not is_foreign(path):
            kind, home = found
            if kind is agent_files.SKILL_PAGE and above and _is_for_people(path):
                continue
            in_skill = skill is not None and (
                kind in (agent_files.SKILL, agent_files.SKILL_PAGE) or skill != ""
            )
            loaded = "/." in f"/{path[len(home) :]}" or not linked.isdisjoint(above)
            yield path, kind, home, skill if in_skill else None, in_skill and not loaded
        elif not found and path.endswith(".md"):
            for folder in above:
                root, _, name = folder.rpartition("/")
                listed = root in plugins or ("" in plugins and root.startswith("plugins/"))
                if name in _PLUGIN_FOLDERS and listed and not is_foreign(path):
                    yield path, _PLUGIN_FOLDERS[name], root, root, True
                    break


def _is_plugin(folder: str) -> bool:
    return folder.endswith(".claude-plugin")


def _is_for_people(path: str) -> bool:
    return posixpath.basename(path).lower().startswith(_NOT_INSTRUCTIONS)


def _skill_links(tree: Tree) -> dict[str, str | None]:
    """Where a client's own folder links to, as in `.claude/skills -> ../skills`."""
    in_tools = (path for path in tree.paths if path[0] == "." and "/skills" in path)
    return {path: tree.resolve(path) for path in in_tools if tree.is_link(path)}


def _comes_later(tree: Tree, target: str) -> bool:
    """Whether a link's target is something that gets installed or generated."""
    return not tree.exists(target) and bool(is_foreign(target) or tree.is_ignored(target))


def _dangling_links(tree: Tree) -> Iterator[UnreadableError]:
    for path, target in _skill_links(tree).items():
        is_gone = target and not tree.exists(target) and not _comes_later(tree, target)
        if is_gone and not agent_files.is_prose(path):
            yield UnreadableError(path, f"it links to {target}, and it does not exist")


def _follow_imports(tree: Tree, inventory: Inventory) -> None:
    layer = [doc for doc in inventory.documents.values() if doc.kind.imports]
    inventory.hops = dict.fromkeys((doc.path for doc in layer), 0)
    # Other clients leave `@path` as text, but their agents open the file all the same.
    layer += [doc for doc in inventory.documents.values() if doc.kind.name == "agents"]
    for hop in range(1, MAX_IMPORT_HOPS + 1):
        following = []
        for doc in layer:
            for reference in islice(imports_in(doc), MAX_REFERENCES):
                path = tree.resolve(join(doc.folder, reference.path))
                if not path or path in inventory.hops or not agent_files.is_prose(path):
                    continue
                if not tree.is_file(path):
                    continue
                inventory.hops[path] = hop
                try:
                    fresh = Document(
                        read_within_limits(tree, path),
                        agent_files.IMPORTED,
                        doc.home,
                        None,
                        (),
                        doc.published,
                    )
                except UnreadableError as error:
                    inventory.unreadable.append(error)
                    continue
                known = inventory.documents.get(path, fresh)
                kind = known.kind._replace(imports=doc.kind.imports)
                following.append(replace(known, kind=kind))
                inventory.documents[path] = following[-1]
        layer = following

"""Finding the instruction files of a tree, the files that they import, and their copies."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, islice

from trueup.auditors.instructions.document import MAX_REFERENCES, AgentFile, read_within_limits
from trueup.auditors.instructions.references import imports_in
from trueup.facts import agent_files
from trueup.facts.agent_files import IMPORTED, SKILL, SKILL_PAGE, DocKind, is_prose
from trueup.facts.foreign import is_foreign
from trueup.model import Source, UnreadableError
from trueup.repo.tree import Tree, ancestors, join
from trueup.text.globs import matches_ignore_patterns

MAX_IMPORT_HOPS = 4
_PLUGIN_MARK = ".claude-plugin"
_PLUGIN_FOLDERS = {"agents": agent_files.CLAUDE_AGENT, "commands": agent_files.CLAUDE_COMMAND}
# Pages of a skill that tell its past or address people.
_NOT_INSTRUCTIONS = ("changelog", "license", "history", "release-notes", "releases")
_WHOLE_PROJECT = ("agents", "claude", "gemini", "copilot", "single-rules-file")
_TOOL_FOLDER = re.compile(r"(^|/)\.[\w-]+/(?=skills/|commands/|rules/|agents/)")
OWN_NAME = re.compile(r"\b(?:AGENTS|CLAUDE|GEMINI)\.md")
# A file's path, and the `kind`, `home`, `bundle` and `published` of its `AgentFile`.
_Candidate = tuple[str, DocKind, str, str | None, bool]


@dataclass
class Inventory:
    documents: dict[str, AgentFile] = field(default_factory=dict)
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
        inventory.documents[source.path] = AgentFile(source, kind, home, bundle, places, published)
    _follow_imports(tree, inventory)
    inventory.unreadable += _dangling_links(tree)
    return inventory


def _candidates(tree: Tree, include: tuple[str, ...]) -> Iterator[_Candidate]:
    prose = list(filter(is_prose, tree.paths))
    skills = {posixpath.dirname(path) for path in prose if posixpath.basename(path) == "SKILL.md"}
    marks = (folder for folder in tree.folders if folder.endswith(_PLUGIN_MARK))
    plugins = {folder.removesuffix(_PLUGIN_MARK).rstrip("/") for folder in marks}
    linked = set(_skill_links(tree).values()) if skills else set()
    for path in prose:
        found, is_included = agent_files.classify(path), matches_ignore_patterns(path, include)
        if is_included and not found:
            yield path, agent_files.INCLUDED, "", None, False
        elif (found or skills or plugins) and (is_included or not is_foreign(path)):
            above = ancestors(path)
            # A skill at the root doesn't make every page of the repository its own.
            is_of_root = path.startswith(("SKILL", "ref"))
            skill = next((f for f in above if f in skills and (f or is_of_root)), None)
            if not found and skill is not None and path.endswith(".md"):
                found = SKILL_PAGE, skill
            is_for_people = posixpath.basename(path).lower().startswith(_NOT_INSTRUCTIONS)
            if not found:
                yield from islice(_in_plugins(path, plugins), 1)
            elif found[0] is not SKILL_PAGE or not is_for_people:
                kind, home = found
                bundle = skill if skill or kind in (SKILL, SKILL_PAGE) else None
                loaded = "/." in f"/{path[len(home) :]}" or not linked.isdisjoint(above)
                yield path, kind, home, bundle, bundle is not None and not loaded


def _in_plugins(path: str, plugins: set[str]) -> Iterator[_Candidate]:
    for folder in ancestors(path):
        root, _, name = folder.rpartition("/")
        is_listed = root in plugins or ("" in plugins and root.startswith("plugins/"))
        if name in _PLUGIN_FOLDERS and is_listed and path.endswith(".md"):
            yield path, _PLUGIN_FOLDERS[name], root, root, True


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
        if is_gone and not is_prose(path):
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
                if not (path and is_prose(path) and tree.is_file(path)) or path in inventory.hops:
                    continue
                inventory.hops[path] = hop
                try:
                    source = read_within_limits(tree, path)
                except UnreadableError as error:
                    inventory.unreadable.append(error)
                    continue
                fresh = AgentFile(source, IMPORTED, doc.home, published=doc.published)
                known = inventory.documents.get(path, fresh)
                kind = known.kind._replace(imports=doc.kind.imports)
                following.append(replace(known, kind=kind))
                inventory.documents[path] = following[-1]
        layer = following


def pairs_of_copies(documents: Mapping[str, AgentFile]) -> Iterator[tuple[Source, Source]]:
    """The files that may be kept as copies of each other, one for each client."""
    families: dict[str, list[Source]] = {}
    for path, doc in sorted(documents.items()):
        is_personal = ".local." in path or ".override." in path
        if doc.kind.name in _WHOLE_PROJECT and not is_personal:
            families.setdefault(f"{doc.home}/", []).append(doc.source)
        elif _TOOL_FOLDER.search(path):
            name = posixpath.splitext(_TOOL_FOLDER.sub(r"\1", path))[0]
            families.setdefault(name, []).append(doc.source)
    for family in families.values():
        yield from combinations(family[:12], 2)


def compared_lines(source: Source) -> list[str]:
    """Its lines for comparison. A copy may carry its own name in its title."""
    lines = [line.rstrip() for line in source.text.rstrip().split("\n")]
    return [OWN_NAME.sub("", lines[0]) if lines[0].startswith("#") else lines[0], *lines[1:]]

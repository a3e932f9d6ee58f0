"""What a path says about a file. Every commit imports this, so it stays light."""

import re

from trueup.facts.foreign import is_foreign
from trueup.repo.tree import Tree, once_per_tree

WORD = "@spec"
ARROWS = "docs/arrows"
INDEX_NAMES = ("index.yaml", "index.yml")

_DOCS = re.compile(r"(?:^|/)docs/(intent|specs|ears|arrows)/", re.IGNORECASE)
_SPEC_NAME = re.compile(r"(?:^|[/._-])specs\.(?:md|markdown)$", re.IGNORECASE)
_SKIPPED = re.compile(r"(?:^|/)(?:docs/arrows/experiments|_experiments|_map-codebase)/")
# Prose and data hold samples of citations, but cite nothing.
_NOT_CODE = re.compile(
    r"\.(?:md|mdx|mdc|markdown|rst|adoc|org|json[5cl]?|ndjson|ipynb|csv|tsv|patch|diff|snap|log"
    r"|lock|map|min\.js|(?:cursor|windsurf|cline|roo)rules)$|(?<!CMakeLists)\.txt$"
    r"|\.md\.(?:j2|jinja2?|tmpl|tpl|template|hbs|erb|in)$|(?:^|/)\.(?:clinerules|\w+/rules)/[^./]+$",
    re.IGNORECASE,
)


def project_root(path: str) -> str | None:
    """The folder whose `docs/` holds this spec file, index or overlay document."""
    matches = list(_DOCS.finditer(path))
    return path[: matches[-1].start()] if matches else None


def is_in_docs(path: str) -> bool:
    return "ocs/" in path and bool(_DOCS.search(path))


def is_markdown(path: str) -> bool:
    return path.lower().endswith((".md", ".markdown"))


def is_skipped(path: str) -> bool:
    return bool(_SKIPPED.search(path)) or is_foreign(path)


def has_spec_name(path: str) -> bool:
    return bool(_SPEC_NAME.search(path))


def is_spec_file(path: str) -> bool:
    matches = list(_DOCS.finditer(path))
    if not matches or not is_markdown(path) or is_skipped(path):
        return False
    # `docs/intent` keeps each design beside its requirements.
    return matches[-1][1].lower() in ("specs", "ears") or has_spec_name(path)


def is_index(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return name in INDEX_NAMES and f"/{folder}".endswith(f"/{ARROWS}") and not is_skipped(path)


@once_per_tree
def spec_files(tree: Tree) -> list[str]:
    """The files that define requirements by their place, and the indexes."""
    candidates = (path for path in tree.entries if "ocs/" in path)
    return [path for path in candidates if is_spec_file(path) or is_index(path)]


def can_cite(path: str) -> bool:
    return not _NOT_CODE.search(path) and not is_skipped(path)

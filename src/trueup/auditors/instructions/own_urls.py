"""GitHub addresses that lead to a file of the audited repository itself."""

import re
from collections.abc import Iterator
from urllib.parse import unquote

from trueup.auditors.instructions.page import Page
from trueup.auditors.instructions.references import FileLink

# A tag or a commit keeps its files, and another branch has its own.
_FILE_URL = re.compile(
    r"https://(?:github\.com/([\w.-]+/[\w.-]+)/(?:blob|tree|raw)|raw\.githubusercontent\.com/"
    r"([\w.-]+/[\w.-]+))/(?:refs/heads/)?(?:main|master|HEAD)/([\w./%+@-]*[\w/])"
)
_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "composer.json")
_HOME_KEY = re.compile(r"(?im)^\W*(?:repository|module|url|source)\b.*")
_REPOSITORY = re.compile(r"github\.com[/:]([\w.-]+/[\w.-]+)")


def links_to_own_files(page: Page) -> Iterator[FileLink]:
    """Each as a link from the root, of which only the path counts."""
    found = list(_FILE_URL.finditer(page.doc.text))
    own = _own_names(page) if found else set()
    for url in found:
        if (url[1] or url[2]).lower() in own:
            block = next((b for b in page.doc.blocks if b.start <= url.start() < b.end), None)
            yield FileLink(url[3], url.start(3), unquote(url[3]), block)


def _own_names(page: Page) -> set[str]:
    """A clone of a fork has another remote, but the same manifests."""
    manifests = filter(None, map(page.tree.try_read, _MANIFESTS))
    lines = [line for source in manifests for line in _HOME_KEY.findall(source.text)]
    names = _REPOSITORY.findall("\n".join([*lines, page.context.repo.origin_url]))
    return {name.lower().removesuffix(".git") for name in names}

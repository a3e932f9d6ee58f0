"""The files that `trueup init` proposes."""

import json
import re
from dataclasses import dataclass
from importlib import metadata
from urllib.parse import urlsplit
from urllib.request import url2pathname

from trueup.engine import baseline
from trueup.engine.settings import DEFAULT_BASELINE
from trueup.model import Edit, Report, Source, Span, TrueupError
from trueup.repo.repository import Repository
from trueup.repo.tree import Tree
from trueup.text.yaml import Node, YamlError, parse_yaml

HOOKS = ".pre-commit-config.yaml"
WORKFLOW = ".github/workflows/trueup.yml"
_WORKFLOW_TEXT = """\
name: trueup
on: [pull_request, merge_group]
permissions: {{}}
jobs:
  trueup:
    runs-on: ubuntu-latest
    permissions:
      contents: read # to check out
      pull-requests: write # to review
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: {action}
"""


@dataclass(frozen=True)
class Release:
    """Where others get trueup from."""

    url: str
    rev: str
    # OWNER/NAME, if it is on GitHub.
    slug: str | None
    caveats: tuple[str, ...]


@dataclass(frozen=True)
class Step:
    description: str
    source: Source | None = None
    edits: tuple[Edit, ...] = ()


def find_release(url: str | None, rev: str | None) -> Release:
    if not url:
        url, installed_rev = _installed_from()
        rev = rev or installed_rev
    # A token that pip was given must not end up in a committed file.
    url = re.sub(r"^(https?://)[^/@]*@", r"\1", url or "https://github.com/OWNER/trueup")
    match = re.search(r"github\.com[:/]([\w.-]+/[\w.-]+?)(?:\.git)?/?$", url)
    if rev and not re.fullmatch(r"[\w./-]+", rev):
        raise TrueupError(f"--rev: `{rev}` is not a commit or a tag")
    caveats = []
    if not match or "/OWNER/" in url:
        caveats.append("Replace OWNER with the owner of your copy of trueup on GitHub (--source).")
    if not rev:
        caveats.append("Replace REV with the commit or tag of trueup to use (--rev).")
    return Release(url, rev or "REV", match and match[1], tuple(caveats))


def _installed_from() -> tuple[str | None, str | None]:
    try:
        record = json.loads(metadata.distribution("trueup").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None, None
    url, rev = record.get("url", ""), record.get("vcs_info", {}).get("commit_id")
    if not url.startswith("file:"):
        return (url, rev) if rev else (None, None)
    try:
        checkout = Repository.open(url2pathname(urlsplit(url).path), foreign=True)
    except TrueupError:
        return None, None
    if not checkout.git:
        return None, None
    origin = checkout.git.attempt("config", "--get", "remote.origin.url")
    return origin or checkout.root, rev or checkout.head


def hook_step(tree: Tree, release: Release) -> Step:
    url, rev = (json.dumps(each, ensure_ascii=False) for each in (release.url, release.rev))
    entry = f"- repo: {url}\n  rev: {rev}\n  hooks:\n    - id: trueup\n"
    description = f"Add the hook to {HOOKS}. The hook `trueup-health` would also stop secrets."
    if HOOKS not in tree.entries:
        return _new_file(description, HOOKS, "repos:\n" + _indented(entry, 2))
    source = tree.read(HOOKS)
    try:
        root = parse_yaml(source.text)
    except YamlError as error:
        line = source.line_of(error.offset)
        raise TrueupError(f"{HOOKS}:{line}: not valid YAML: {error.cause}") from error
    repos = root.get("repos") if root else None
    hooks = (hook for repo in _items(repos) for hook in _items(repo.get("hooks")))
    if any((name := hook.get("id")) and name.text == "trueup" for hook in hooks):
        return Step(f"{HOOKS} has the hook already.")
    return Step(description, source, (_insertion(source, repos, entry, url, rev),))


def _insertion(source: Source, repos: Node | None, entry: str, url: str, rev: str) -> Edit:
    """An edit beside the existing text, which keeps its comments and its layout."""
    text = source.text
    if repos and repos.items and text[repos.start] == "[":
        item = f'{{"repo": {url}, "rev": {rev}, "hooks": [{{"id": "trueup"}}]}}, '
        return Edit(source.span(repos.start + 1, repos.start + 1), item)
    if repos and repos.items:
        dash = text.rindex("-", 0, repos.items[0].start)
        indent = dash - source.offset(source.line_of(dash))
        # The end of the list lies past the comments that follow it, so go by its last value.
        last = repos
        while last.items or last.pairs:
            last = last.items[-1] if last.items else last.pairs[-1][1]
        line = source.line_of(max(len(text[: last.end].rstrip()) - 1, 0))
        while source.line(line + 1).strip().startswith(("]", "}")):
            line += 1
        place = source.offset(line + 1)
        opening = "" if text[:place].endswith("\n") else "\n"
        return Edit(source.span(place, place), opening + _indented(entry, indent))
    if repos and (empty := re.search(r"(?m)^repos:[ \t]*(?:\[[ \t]*\])?(.*)\n?", text)):
        return Edit(
            source.span(*empty.span()), f"repos: {empty[1]}".rstrip() + "\n" + _indented(entry, 2)
        )
    opening = "\n" if text and not text.endswith("\n") else ""
    return Edit(source.span(len(text), len(text)), f"{opening}repos:\n{_indented(entry, 2)}")


def workflow_step(tree: Tree, release: Release) -> Step:
    for path in tree.under(".github/workflows"):
        source = tree.try_read(path)
        if path == WORKFLOW or (source and re.search(r"(?m)^[^#]*\buses:.*/trueup@", source.text)):
            return Step(f"{path} runs trueup already.")
    text = _WORKFLOW_TEXT.format(action=f"{release.slug or 'OWNER/trueup'}@{release.rev}")
    return _new_file(f"Add {WORKFLOW}, which reviews pull requests.", WORKFLOW, text)


def baseline_step(report: Report) -> Step:
    description = f"Add {DEFAULT_BASELINE}, so that full scans fail on new findings only."
    failing = (finding for finding in report.findings if finding.fails)
    return _new_file(description, DEFAULT_BASELINE, baseline.render_baseline(failing))


def _new_file(description: str, path: str, text: str) -> Step:
    return Step(description, Source(path, "", exists=False), (Edit(Span(path), text),))


def _items(node: Node | None) -> list[Node]:
    return node.items if node else []


def _indented(text: str, size: int) -> str:
    return "".join(" " * size + line for line in text.splitlines(keepends=True))

"""Adding the commit, merge and push hooks, in the way of the repository's own hook manager."""

import json
import re
import shlex
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from trueup.model import Edit, Source, TrueupError
from trueup.repo.repository import Target
from trueup.repo.tree import Tree
from trueup.setup.steps import Release, Step, new_file
from trueup.text.yaml import Node, YamlError, parse_yaml

HOOKS = ".pre-commit-config.yaml"
_STAGES = ("pre-commit", "pre-merge-commit", "pre-push")
_LEFTHOOK_FILES = [
    f"{start}lefthook.{end}" for start in ("", ".", ".config/") for end in ("yml", "yaml")
]
_LEFTHOOK_PART = ".lefthook/trueup.yml"
# Lefthook skips a command when a commit only deletes files, but not a script.
_LEFTHOOK_TEXT = (
    "".join(f"{stage}:\n  scripts:\n    trueup.sh:\n      runner: sh\n" for stage in _STAGES)
    + "      use_stdin: true\n"
)
_OWN_FOLDER = ".githooks"
_BEFORE_PUSH = """\
refs=$(cat)
echo "$refs" | trueup hook --pre-push "$1" || exit
exec <<END
$refs
END
"""


class HookPlan(NamedTuple):
    steps: list[Step]
    # What to run once the patch is applied, if anything.
    activation: str = ""


def plan_hooks(target: Target, release: Release, manager: str | None) -> HookPlan:
    tree, folder = target.tree, _hooks_folder(target)
    lefthook = next((path for path in _LEFTHOOK_FILES if path in tree.entries), None)
    signs = {
        "husky": ".husky" in tree.folders,
        "lefthook": lefthook,
        # pre-commit refuses to install itself where this setting is made.
        "git": folder is not None,
    }
    manager = manager or next((name for name, is_there in signs.items() if is_there), "pre-commit")
    if manager == "pre-commit":
        steps = [_pre_commit_step(tree, release)]
        if HOOKS in tree.entries:
            steps.append(
                Step(
                    "Your other hooks will run on merges and pushes too, unless they set `stages`."
                )
            )
        return HookPlan(steps, "pre-commit install " + " ".join(f"-t {each}" for each in _STAGES))
    source = shlex.quote(f"git+{release.url}@{release.rev}")
    needs = Step(f"These hooks need trueup on each developer's PATH: pipx install {source}")
    if manager == "husky":
        return HookPlan([*_scripts(tree, ".husky"), needs], "npx husky")
    if manager == "lefthook":
        return HookPlan(
            [*_lefthook_steps(tree, lefthook or "lefthook.yml"), needs], "lefthook install"
        )
    if folder:
        return HookPlan([*_scripts(tree, folder), needs])
    replaces = Step(f"Git will look for hooks in {_OWN_FOLDER} only, so move any others there.")
    steps = [*_scripts(tree, _OWN_FOLDER), needs, replaces]
    return HookPlan(steps, f"git config core.hooksPath {_OWN_FOLDER}")


def _hooks_folder(target: Target) -> str | None:
    """Where the user told git to look for hooks. Empty if that is outside the working tree."""
    if (setting := target.repo.hooks_path) is None:
        return None
    folder = target.repo.relative(setting) or ""
    return "" if folder.partition("/")[0] == ".git" else folder


def _scripts(tree: Tree, folder: str, name: str = "{stage}") -> Iterator[Step]:
    for stage in _STAGES:
        path = f"{folder}/{name.format(stage=stage)}"
        call = 'trueup hook --pre-push "$1"' if stage == "pre-push" else "trueup hook"
        if path not in tree.entries:
            yield replace(
                new_file(f"Add {path}.", path, f"#!/bin/sh\n{call}\n"), is_executable=True
            )
            continue
        source = tree.read(path)
        if "trueup hook" in source.text:
            yield Step(f"{path} runs trueup already.")
        elif source.text.startswith("#!") and not re.search(r"\b(?:ba|da|z)?sh\b", source.line(1)):
            yield Step(f"{path} is no shell script. Have it run: {call}")
        else:
            # First, as the script may end in `exec`. Older husky must be sourced before all else.
            head = re.match(r"(?:#!.*\n)?(?:\s*\. .*husky\.sh.*\n)?", source.text)
            place = head.end() if head else 0
            text = _BEFORE_PUSH if stage == "pre-push" else f"{call} || exit\n"
            yield Step(f"Run trueup in {path}.", source, (Edit(source.span(place, place), text),))


def _lefthook_steps(tree: Tree, path: str) -> Iterator[Step]:
    if _LEFTHOOK_PART in tree.entries:
        yield Step(f"{_LEFTHOOK_PART} runs trueup already.")
        return
    yield new_file(f"Add {_LEFTHOOK_PART}.", _LEFTHOOK_PART, _LEFTHOOK_TEXT)
    source = tree.read(path) if path in tree.entries else Source(path, "", exists=False)
    root, text = _parsed(source), source.text
    folder = root and root.get("source_dir")
    yield from _scripts(
        tree, folder.text.rstrip("/") if folder else ".lefthook", "{stage}/trueup.sh"
    )
    listed = root and root.get("extends")
    if not listed:
        opening = "\n" if text and not text.endswith("\n") else ""
        place, addition = len(text), f"{opening}extends:\n  - {_LEFTHOOK_PART}\n"
    elif text[listed.start : listed.start + 1] == "[":
        place, addition = listed.start + 1, _LEFTHOOK_PART + ", " * bool(listed.items)
    elif listed.items:
        place = listed.items[0].start
        addition = f"{_LEFTHOOK_PART}\n{text[source.offset(source.line_of(place)) : place]}"
    else:
        yield Step(f"Add {_LEFTHOOK_PART} to `extends` in {path} by hand.")
        return
    yield Step(f"Have {path} extend it.", source, (Edit(source.span(place, place), addition),))


def _parsed(source: Source) -> Node | None:
    try:
        return parse_yaml(source.text)
    except YamlError as error:
        line = source.line_of(error.offset)
        raise TrueupError(f"{source.path}:{line}: not valid YAML: {error.cause}") from error


def _pre_commit_step(tree: Tree, release: Release) -> Step:
    url, rev = (json.dumps(each, ensure_ascii=False) for each in (release.url, release.rev))
    entry = f"- repo: {url}\n  rev: {rev}\n  hooks:\n    - id: trueup\n"
    description = f"Add the hook to {HOOKS}. The hook `trueup-health` would also stop secrets."
    if HOOKS not in tree.entries:
        return new_file(description, HOOKS, "repos:\n" + _indented(entry, 2))
    source = tree.read(HOOKS)
    root = _parsed(source)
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


def _items(node: Node | None) -> list[Node]:
    return node.items if node else []


def _indented(text: str, size: int) -> str:
    return "".join(" " * size + line for line in text.splitlines(keepends=True))

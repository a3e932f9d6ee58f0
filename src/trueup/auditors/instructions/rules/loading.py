"""What keeps a file from loading, or from loading whole."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.document import AgentFile
from trueup.auditors.instructions.survey import Survey
from trueup.facts import agent_files
from trueup.model import Edit, Fix, Obstacle, Problem, Severity, Source, Span
from trueup.repo.tree import Tree, ancestors, join
from trueup.text.front_matter import FrontMatter, read_front_matter
from trueup.text.yaml import Node, YamlLimitError

_SKILL_NAME = re.compile(r"[a-z0-9]+(?:-[a-z0-9]+)*")
_SKILL_LIMITS = {"description": 1024, "compatibility": 500}
_NEEDS_QUOTES = re.compile(r"[*&!%@`]|\[.*\]\s*\S|\{.*\}\s*\S|[^\"'\[{|>].*(?::\s|:$)", re.DOTALL)
# Their clients read front matter line by line, so it need not be YAML.
_NOT_YAML = ("cursor-rule", "windsurf-rule")
_WITH_FRONT_MATTER = (
    *_NOT_YAML,
    *("skill", "claude-rule", "claude-agent", "claude-command", "cline-rule"),
    *("copilot-rule", "copilot-prompt", "copilot-agent"),
)
CODEX_MAX_BYTES = 32 * 1024
_CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
_CODEX_SETTING = re.compile(r"^\s*project_doc_max_bytes\s*=\s*(\d[\d_]{0,20})", re.MULTILINE)


@Survey.rule("instructions/unreadable", Severity.BLOCKING, inputs.TEXT_AND_PATHS)
def unreadable(survey: Survey) -> Iterator[Problem]:
    """An instruction file can't be read as text.

    It is binary, too large, or a symbolic link that leads nowhere. Nothing in it was audited.
    """
    for error in survey.inventory.unreadable:
        found = agent_files.classify(error.path)
        # A link that leaves the repository may work where it is meant to, and a skill may bring a
        # long reference page that agents only search.
        is_loaded_whole = found and found[0] is not agent_files.SKILL_PAGE
        is_long_page = error.obstacle is Obstacle.TOO_LARGE and not is_loaded_whole
        is_harmless = is_long_page or error.obstacle is Obstacle.LEADS_OUTSIDE
        if error.obstacle is not Obstacle.NOT_IN_CLONE:
            message = f"this file was not audited: {error.cause}"
            severity = Severity.MINOR if is_harmless else None
            yield Problem(Span(error.path), error.path, message, severity=severity)


@Survey.rule("instructions/front-matter", Severity.BLOCKING, inputs.TEXT_AND_PATHS)
def front_matter(survey: Survey) -> Iterator[Problem]:
    """Front matter keeps a skill or a rule from loading.

    It has to open on the first line, close, and be valid YAML. A skill needs a `description` of at
    most 1,024 characters, and its `name` has to be its folder's. A fault that only strict clients
    refuse is important or minor. Cursor's unquoted `globs` are fine.
    """
    for page in survey.pages:
        if page.doc.kind.name in _WITH_FRONT_MATTER and not page.doc.is_template:
            yield from _front_matter_faults(page.doc)


def _front_matter_faults(doc: AgentFile) -> Iterator[Problem]:
    matter, first_line = doc.front_matter, doc.source.line_span(1)
    blank = len(doc.text) - len(doc.text.lstrip())
    if matter is None and (late := read_front_matter(doc.text[blank:])) and late.fields:
        fix = Fix.replace(doc.source.span(0, blank), "")
        message = "front matter has to start on the first line, or it is read as text"
        yield Problem(doc.source.span(blank, blank + 3), "---", message, fix, Severity.IMPORTANT)
    elif matter and not matter.closed:
        yield Problem(first_line, "---", "the front matter is never closed with `---`")
    elif matter and matter.error and doc.kind.name not in _NOT_YAML:
        yield from _invalid_yaml(doc, matter)
    elif doc.kind.name == "skill":
        yield from _skill_fields(doc, matter or FrontMatter(0))


@Survey.rule("instructions/wrong-file-name", Severity.MINOR, inputs.TEXT_AND_PATHS)
def wrong_file_name(survey: Survey) -> Iterator[Problem]:
    """A rule or a skill has a file name that its client doesn't load.

    Cursor loads only `.mdc` files, and a skill is `SKILL.md`, in capitals. A Cursor page without a
    rule's front matter is taken for documentation, and left alone.
    """
    for doc in (page.doc for page in survey.pages):
        name = posixpath.basename(doc.path)
        if name.lower() == "skill.md" and doc.kind is agent_files.SKILL_PAGE and doc.bundle is None:
            message = "on Linux, clients look for `SKILL.md`, in capitals"
            yield Problem(doc.source.line_span(1), name, message)
        matter = doc.front_matter if doc.kind.name == "cursor-page" else None
        if matter and not matter.fields.keys().isdisjoint(("globs", "alwaysApply")):
            message = f"Cursor never loads `{name}`; rename it to `{name}c`"
            yield Problem(doc.source.line_span(1), ".md", message)


def _invalid_yaml(doc: AgentFile, matter: FrontMatter) -> Iterator[Problem]:
    assert matter.error
    values = [
        (key, node) for key, value in matter.fields.items() for node in value.items or [value]
    ]
    loose = [(k, n) for k, n in values if not n.style and _NEEDS_QUOTES.match(n.text)]
    edits = tuple(_quoted(doc, key, node) for key, node in loose)
    mended = replace(doc, source=doc.source.edited(edits))
    is_too_large = isinstance(matter.error, YamlLimitError)
    if is_too_large or not loose or not mended.front_matter or mended.front_matter.error:
        line = doc.source.line_of(min(matter.error.offset, matter.end - 1))
        above = (key for key in reversed(matter.keys) if matter.keys[key] <= matter.error.offset)
        message = f"the front matter is not valid YAML: {matter.error.cause}"
        severity = Severity.IMPORTANT if doc.kind.scope_key else Severity.MINOR
        severity = Severity.BLOCKING if doc.kind.name == "skill" else severity
        yield Problem(doc.source.line_span(line), next(above, "---"), message, severity=severity)
        return
    # Claude Code documents `argument-hint: [a] [b]`, which is not YAML.
    key, node = next(((k, n) for k, n in loose if k != "argument-hint"), (None, None))
    if key is None or node is None:
        return
    outcome = "strict clients skip this file"
    if doc.kind.name == "claude-rule":
        outcome = "this rule loads for every file"
    message = f"`{key}` needs quotes: without them the front matter is not YAML, and {outcome}"
    sure = doc.kind.name in ("skill", "claude-rule")
    span = doc.source.line_span(doc.source.line_of(node.start))
    severity = Severity.IMPORTANT if sure else Severity.MINOR
    yield Problem(span, key, message, Fix(edits), severity)
    if doc.kind.name == "skill" and any(_skill_fields(mended, mended.front_matter)):
        yield from (p for p in _skill_fields(doc, matter) if p.subject != key)


def _quoted(doc: AgentFile, key: str, node: Node) -> Edit:
    # After a pattern, `#` starts a comment. In a description it is more likely meant as text.
    value = re.sub(r"\s+#.*", "", node.text) if key == doc.kind.scope_key else node.text
    span = doc.source.span(node.start, node.start + len(value))
    return Edit(span, json.dumps(" ".join(value.split()), ensure_ascii=False))


def _skill_fields(doc: AgentFile, matter: FrontMatter) -> Iterator[Problem]:
    def key_line(key: str) -> Span:
        return doc.source.line_span(doc.source.line_of(matter.keys.get(key, 0)))

    if not matter.text("description"):
        # Claude Code falls back on the first paragraph.
        severity = Severity.IMPORTANT if ".claude/" in doc.path or doc.published else None
        message = "this skill has no `description`, which clients need to choose it"
        yield Problem(key_line("description"), "description", message, severity=severity)
    for key, limit in _SKILL_LIMITS.items():
        if (length := len(matter.text(key))) > limit:
            message = (
                f"`{key}` has {length:,} characters; strict clients skip a skill past {limit:,}"
            )
            yield Problem(key_line(key), key, message, severity=Severity.IMPORTANT)
    name, folder = matter.text("name"), posixpath.basename(doc.folder)
    is_valid = len(name) <= 64 and _SKILL_NAME.fullmatch(name)
    if not name and matter.fields and not doc.published and ".claude/" not in doc.path:
        message = "this skill has no `name`, so strict clients skip it"
        yield Problem(key_line("name"), "name", message, severity=Severity.MINOR)
    # A package that ships one skill calls its folder `skill`, and installs it under its name.
    is_unnamed = not folder or (doc.published and folder in ("skill", "skills"))
    if not name or (is_valid and (folder == name or is_unnamed)) or (doc.published and "/" in name):
        return
    fault = f"differs from its folder, `{folder}`" if folder not in (name, "") else ""
    fault = fault or "is not 1 to 64 lower-case letters, digits and single hyphens"
    node = matter.fields["name"]
    fixable = len(folder) <= 64 and _SKILL_NAME.fullmatch(folder) and node.style not in ("|", ">")
    fix = Fix.replace(doc.source.span(node.start, node.end), folder) if fixable else None
    # An installer may rename a published skill's folder, and most clients take any spelling.
    severity = Severity.MINOR if doc.published or name == folder else Severity.IMPORTANT
    message = f"the name `{name}` {fault}, so strict clients skip this skill"
    yield Problem(key_line("name"), "name", message, fix, severity)


@Survey.rule("instructions/size-limit", Severity.IMPORTANT, inputs.TEXT_AND_PATHS)
def size_limit(survey: Survey) -> Iterator[Problem]:
    """A client stops reading before the file ends.

    Codex joins one AGENTS.md from each folder, from the root down to where it works, and drops
    what lies past 32 KiB without a word. If your team raised that limit, set
    `project_doc_max_bytes` in `.codex/config.toml`, or `codex-max-bytes` under `[instructions]`.
    """
    tree, limit = survey.context.tree, _codex_limit(survey)
    paths = (path for name in _CODEX_NAMES for path in tree.named(name))
    for folder in sorted({posixpath.dirname(path) for path in paths}):
        own = _read_by_codex(tree, folder)
        doc = survey.documents.get(own.path) if own else None
        if not own or not doc or doc.bundle or doc.is_template:
            continue
        above = filter(None, (_read_by_codex(tree, each) for each in ancestors(folder)))
        used, data = sum(len(each.text.encode()) for each in above), own.text.encode()
        # When a file above is cut already, that one finding says it all.
        if used < limit < used + len(data.rstrip()):
            line = data.count(b"\n", 0, limit - used) + 1
            company = f", with {used:,} in the files above it" if used else ""
            message = f"Codex stops reading here, at {limit:,} bytes: this file has {len(data):,}"
            yield Problem(own.line_span(line), "AGENTS.md", message + company)


def _read_by_codex(tree: Tree, folder: str) -> Source | None:
    paths = filter(None, (tree.resolve(join(folder, name)) for name in _CODEX_NAMES))
    return next((s for s in map(tree.try_read, paths) if s and s.text.strip()), None)


def _codex_limit(survey: Survey) -> int:
    if survey.settings.codex_max_bytes is not None:
        return survey.settings.codex_max_bytes
    settings = survey.context.tree.try_read(inputs.CODEX_CONFIG)
    match = _CODEX_SETTING.search(settings.text) if settings else None
    return int(match[1].replace("_", "")) if match else CODEX_MAX_BYTES

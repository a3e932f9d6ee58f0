"""A registry in Markdown. Sections are found by their key words, and columns by their headers."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from trueup.auditors.protocol.outline import Outline, Range
from trueup.auditors.protocol.registry.known import NameFinder
from trueup.auditors.protocol.registry.model import Draft, InlinePack, KnownIssue, Line, refusal
from trueup.auditors.protocol.registry.tables import (
    Row,
    Table,
    location_in,
    name_in,
    names_in,
    plain,
    tables_in,
)
from trueup.model import Source
from trueup.text.front_matter import body_start

MAX_LINE = 10_000
# The first that fits a heading, or a heading above it, says what a part of the file is about.
_TOPICS = {
    "known": r"\bknown\b|\bexpected failures\b",
    "retired": r"\b(?:archived|retired|excluded|removed|out of scope|not audited)\b",
    "expected": r"\bexpect|\bown.dep|\bdependenc|\bdeps\b",
    "packs": r"\bpacks?\b",
    "inherit": r"\binherit",
    "primary": r"\bprimar",
    "host": r"\bhost\b",
    "repos": r"\brepo|\bregistry|\bfiles\b|\bmembers\b|\bfleet\b",
}
_OVERRIDING = ("known", "retired", "expected")
_NAME = (r"^(?:logical |repo\w* |project )?name$", r"^(?:repo|project|member)", r"name|repo|file")
_PATH = (r"path|location|\burl\b|folder|director|\bdir\b", r"checkout|remote|\broot\b|\bgit\b")
_DEPENDENCIES = (r"\bdep|own.dep", r"expect")
_TYPE = (r"classif|^file type$", r"^(?:type|kind|class)$")
_HOST = r"(?:the )?(?:(?:canonical|protocol|primary) )*host"
_HOST_LINE = re.compile(rf"(?:[>*+-] )*{_HOST}(?: repo\w*)?(?: is| ?[:=—–-]) ?(.+)", re.IGNORECASE)
_HOST_MARK = re.compile(rf"(?:^|[(\[,;/+:—–-])\W*{_HOST}\W*(?:$|[)\],;:—–])", re.IGNORECASE)
_YES = re.compile(r"yes|y|true|x|\[x\]|host|canonical|[✓✔✅☑★⭐]\ufe0f?", re.IGNORECASE)
_LIST_ITEM = re.compile(r"([ \t]*)(?:[-*+•]|\d+[.)])[ \t]+(.*)")
_BOLD_LINE = re.compile(r"(\*\*|__)[^*]+\1:?")


@dataclass
class _Part:
    """The lines under one heading. `titles` are that heading and those above it."""

    titles: list[str]
    line: int
    lines: list[tuple[int, str]] = field(default_factory=list)
    fences: list[Range] = field(default_factory=list)

    @cached_property
    def topic(self) -> str:
        topics = [_topic_of(title) for title in self.titles]
        # The file's own title describes all of it, so it doesn't rule over its subsections.
        ruling = [topic for topic in topics[1:] if topic in _OVERRIDING]
        return next(iter(ruling), next((topic for topic in reversed(topics) if topic), "repos"))


@lru_cache(maxsize=256)
def _topic_of(title: str) -> str:
    lead = re.split(r"[(:—–]", title.lower())[0]
    texts = (lead, title.lower())
    found = (name for text in texts for name, words in _TOPICS.items() if re.search(words, text))
    topic = next(found, "")
    return "repos" if topic == "inherit" and "primar" in lead else topic


def read_markdown(source: Source) -> Draft:
    draft, outline = Draft(source.path), Outline(source.text)
    parts = list(_parts(source, outline))
    hints: list[tuple[str, Line]] = []
    for part in parts:
        tables = list(tables_in(part.lines))
        if part.topic == "known":
            draft.known_issues += _known_issues(part, tables)
        elif part.topic == "packs":
            draft.packs += _packs(part, source, outline)
        elif part.topic != "retired":
            _read_tables(draft, part, tables, hints)
    names = NameFinder(entry.name for entry in draft.entries.values())
    for part in parts:
        if part.topic not in ("known", "retired"):
            draft.hosts += _named_hosts(part, names)
    if not draft.hosts and len(hints) == 1:
        draft.hosts = hints
    return draft


def _at(number: int) -> Line:
    return lambda: number


def _parts(source: Source, outline: Outline) -> Iterator[_Part]:
    # `# | Name | Path` is a table's header that has lost its outer pipes.
    sections = [each for each in outline.sections if not each.title.startswith("|")]
    headings = {source.line_of(each.heading.start): each for each in sections}
    fences = {source.line_of(fence.start): fence for fence in outline.fences}
    first_line = source.line_of(body_start(source.text))
    hidden = {
        number
        for start, end in (*outline.fences, *outline.comments)
        for number in range(source.line_of(start), source.line_of(end) + 1)
    }
    # The first place is the title's, whether or not the file has one.
    has_title = sum(each.level == 1 for each in sections) == 1
    above: list[tuple[int, str]] = [] if has_title else [(0, "")]
    part = _Part([], 1)
    for number, line in enumerate(source.lines, 1):
        if len(line) > MAX_LINE:
            cause = f"this line is longer than the limit of {MAX_LINE:,} characters"
            raise refusal(source.path, _at(number), cause)
        if number in fences:
            part.fences.append(fences[number])
        if number in hidden or number < first_line:
            continue
        heading = headings.get(number)
        is_bold_title = _BOLD_LINE.fullmatch(line.strip()) and _topic_of(plain(line))
        if heading or is_bold_title:
            yield part
            level = heading.level if heading else 7
            above = [*(each for each in above if each[0] < level), (level, plain(line.strip("# ")))]
            part = _Part([title for _, title in above], number)
        else:
            part.lines.append((number, re.sub(r"<!--.{0,500}?-->", "", line)))
    yield part


def _read_tables(
    draft: Draft, part: _Part, tables: list[Table], hints: list[tuple[str, Line]]
) -> None:
    topic, unread = part.topic, []
    for table in tables:
        deps = table.column(*_DEPENDENCIES)
        path = table.column(*_PATH, besides=[deps])
        name = table.column(*_NAME, besides=[deps, path])
        if topic == "expected":
            path = None
        elif topic == "host" and draft.entries:
            continue
        if name is None or (path is None and (deps is None or topic in ("primary", "inherit"))):
            unread.append((table, name))
            continue
        for row in _live_rows(draft, table, name):
            if path is not None:
                _add_entry(draft, topic, table, row, name, path, hints)
            if deps is not None:
                expectation = name_in(row.cell(name)), names_in(row.cell(deps)), _at(row.line)
                draft.expected.append(expectation)
    if topic in ("primary", "inherit", "expected") and unread and len(unread) == len(tables):
        table, name = unread[0]
        wanted = "Name" if name is None else "Expected" if topic == "expected" else "Path"
        cause = f"can't read this table: it has no `{wanted}` column"
        raise refusal(draft.path, _at(table.header.line), cause)
    if not tables:
        _read_list(draft, part)


def _live_rows(draft: Draft, table: Table, name: int) -> Iterator[Row]:
    width = len(table.header.cells)
    for row in table.rows:
        if any(row.cells[width:]) or not row.has_pipes:
            cause = f"can't read this row: its header has {width} cells, and it {len(row.cells)}"
            raise refusal(draft.path, _at(row.line), cause)
        is_blank = not any(map(names_in, row.cells))
        if not is_blank and not row.cell(name).startswith("~~"):
            yield row


def _add_entry(
    draft: Draft,
    topic: str,
    table: Table,
    row: Row,
    name_column: int,
    path_column: int,
    hints: list[tuple[str, Line]],
) -> None:
    name, line = name_in(row.cell(name_column)), _at(row.line)
    location = location_in(row.cell(path_column))
    written = plain(row.cell(table.column(*_TYPE))).lower()
    usual = re.search("primary|inherit", written)
    kind = topic if topic in ("primary", "inherit") else name_in(written) or "primary"
    draft.add(name, location, usual[0] if usual else "primary" if kind == "host" else kind, line)
    cells = [plain(row.cell(column)) for column in range(len(table.header.cells))]
    cells[name_column] = cells[name_column].replace(name, "", 1)
    cells[path_column] = cells[path_column].replace(plain(location), "", 1)
    if (dependencies := table.column(*_DEPENDENCIES)) is not None:
        cells[dependencies] = ""
    is_ticked = _YES.fullmatch(plain(row.cell(table.column(r"\bhost\b|^canonical"))))
    if topic == "host" or is_ticked or any(map(_is_host_mark, cells)):
        draft.hosts.append((name, line))
    elif topic != "inherit" and re.search(r"(?i)(?<![\w.-])host\b", " ".join(cells)):
        hints.append((name, line))


def _is_host_mark(cell: str) -> bool:
    return bool(_HOST_MARK.search(re.sub(r"(?i)non-host", "", cell[:300])))


def _read_list(draft: Draft, part: _Part) -> None:
    """Entries that are written as `- NAME: VALUE`."""
    for number, text in _list_entries(part):
        name, _, value = re.sub(r"\s(?:[—–-]|→|->)\s", ": ", text, count=1).partition(":")
        is_name = " " not in name_in(name) and value.strip("* ")
        if is_name and part.topic == "expected" and name_in(name).lower() in draft.entries:
            draft.expected.append((name_in(name), names_in(value), _at(number)))
        elif is_name and part.topic in ("primary", "inherit"):
            location = location_in(value.strip())
            if re.match(r"\.\.?(?:[/\\]|$)|[/~]|[A-Za-z]:[/\\]|\w+://|\w+@", location):
                draft.add(name_in(name), location, part.topic, _at(number))
                if "(host)" in plain(text).lower():
                    draft.hosts.append((name_in(name), _at(number)))


def _list_entries(part: _Part) -> list[tuple[int, str]]:
    """Each top-level list item as one line, with its nested items."""
    entries: list[tuple[int, str]] = []
    depth, is_open = None, False
    for number, line in part.lines:
        item = _LIST_ITEM.match(line)
        if item and (depth is None or len(item[1]) <= depth):
            depth = len(item[1])
            entries.append((number, item[2]))
        elif entries and line.strip() and (is_open or line[0] in " \t"):
            more = f"; {item[2]}" if item else f" {line.strip()}"
            entries[-1] = entries[-1][0], (entries[-1][1] + more)[:5000]
        is_open = bool(line.strip()) and (is_open or bool(item))
    return entries


def _named_hosts(part: _Part, names: NameFinder) -> Iterator[tuple[str, Line]]:
    lines = [(number, plain(line)) for number, line in part.lines if "host" in line.lower()]
    for number, line in lines:
        if (stated := _HOST_LINE.fullmatch(line)) and (found := names.within(stated[1])):
            yield found[0].name, _at(number)
    if part.topic != "host":
        return
    body = [(number, plain(line)) for number, line in part.lines if line.strip()]
    texts = [(part.line, part.titles[-1]), *body]
    named = [(f[0].name, _at(number)) for number, text in texts if (f := names.within(text))]
    listed = [(name_in(text), _at(number)) for number, text in _list_entries(part)]
    if len(listed) > 1 and all(names.within(name) for name, _ in listed):
        yield from listed
    elif named:
        yield named[0]
    elif len(body) == 1 and " " not in (name := name_in(body[0][1])):
        yield name, _at(body[0][0])


def _known_issues(part: _Part, tables: list[Table]) -> Iterator[KnownIssue]:
    subheading = "" if not part.titles or _topic_of(part.titles[-1]) else f"{part.titles[-1]}: "
    for table in tables:
        ids = table.column(r"invariant|\bids?\b", r"check|rule|fail")
        repos = table.column(*_NAME, besides=[ids])
        status = table.column(r"^status$")
        for row in table.rows:
            is_over = re.match(r"(?i)\W*(?:fixed|resolved|done|closed)", row.cell(status))
            if not is_over and not any(cell.startswith("~~") for cell in row.cells[:2]):
                whole = subheading + "; ".join(map(plain, row.cells))
                named = [whole if at is None else plain(row.cell(at)) for at in (repos, ids)]
                yield KnownIssue(named[0], named[1], _at(row.line))
    for number, text in _list_entries(part):
        if not re.match(r"~~|\[[xX]\]", text):
            entry = subheading + plain(text.removeprefix("[ ]"))
            yield KnownIssue(entry, entry, _at(number))


def _packs(part: _Part, source: Source, outline: Outline) -> Iterator[str | InlinePack]:
    yield from (location_in(text) for _, text in _list_entries(part))
    for fence in part.fences:
        opening, *lines = outline.of(fence).split("\n")
        language = opening.strip("`~ \t").lower()
        if language in ("toml", "yaml", "yml"):
            text = "\n" * source.line_of(fence.start) + "\n".join(lines[:-1]) + "\n"
            yield InlinePack(Source(source.path, text), language != "toml")

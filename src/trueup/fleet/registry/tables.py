"""Markdown tables as people type them. Cells keep their backslashes, which here are no escapes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

_DELIMITER = re.compile(r"[\s|:+=–—-]*[=–—-][\s|:+=–—-]*")
_BARE_ROW = re.compile(
    r"\s*(?:\S+\s+){1,2}[`*]*(?:\.{0,2}|[A-Za-z]:|\w+:)[/\\]\S*[^\s.](?:\s+\S+){0,2}\s*"
)
_LINK = re.compile(r"\[([^\[\]]*)\]\(<?([^()<>]*)>?\)")
_CODE = re.compile(r"(?<!`)`++([^`]+)`+")
_ASIDE = re.compile(r"\s\([^()]*\)")
_NOTHING = re.compile(
    r"(?:none|nothing|no dep\w*|n/?a|empty)(?:\.|[\s,:;].*)?|[\W_]*", re.IGNORECASE
)


@dataclass(frozen=True)
class TableRow:
    line: int
    cells: list[str]
    has_pipes: bool = True

    def cell(self, column: int | None) -> str:
        return self.cells[column] if column is not None and column < len(self.cells) else ""


@dataclass(frozen=True)
class PipeTable:
    header: TableRow
    rows: list[TableRow]
    # Its header has outer pipes.
    is_framed: bool

    def column(self, *patterns: str, besides: Sequence[int | None] = ()) -> int | None:
        """The first column whose header matches, trying the patterns in turn."""
        titles = [plain(cell).lower() for cell in self.header.cells]
        found = (
            index
            for pattern in patterns
            for index, title in enumerate(titles)
            if index not in besides and re.search(pattern, title)
        )
        return next(found, None)


def tables_in(lines: Sequence[tuple[int, str]]) -> list[PipeTable]:
    """Each run of lines with pipes. Rows that a blank line parted from theirs are joined to it."""
    tables: list[PipeTable] = []
    for run in _runs(lines):
        ruled = next((i for i, (_, line) in enumerate(run) if _DELIMITER.fullmatch(line)), 0)
        rows = [each for each in run[max(ruled - 1, 0) :] if not _DELIMITER.fullmatch(each[1])]
        if not rows:
            continue
        number, first = rows[0]
        if ruled or not tables or not _continues(tables[-1], first):
            if not ruled and len(rows) == 1 and not first.startswith("|"):
                continue
            tables.append(PipeTable(TableRow(number, _cells(first)), [], first.startswith("|")))
            del rows[0]
        tables[-1].rows.extend(_row(tables[-1], *each) for each in rows)
    return tables


def _runs(lines: Sequence[tuple[int, str]]) -> list[list[tuple[int, str]]]:
    runs: list[list[tuple[int, str]]] = [[]]
    for number, line in lines:
        has_pipes = "|" in _CODE.sub("", line) or line.lstrip().startswith("|")
        # Dropping a row that lost its pipes would drop a repository from the audit.
        if has_pipes or (len(runs[-1]) > 1 and _BARE_ROW.fullmatch(line)):
            runs[-1].append((number, line.strip()))
        elif runs[-1]:
            runs.append([])
    return runs


def _continues(table: PipeTable, line: str) -> bool:
    cells = _cells(line)
    is_alike = line.startswith("|") == table.is_framed and len(cells) == len(table.header.cells)
    is_sentence = line.endswith((".", ":", "!", "?")) or len(cells[0].split()) > 4
    return is_alike and cells != table.header.cells and (table.is_framed or not is_sentence)


def _row(table: PipeTable, number: int, line: str) -> TableRow:
    # Where the header has no outer pipes, a pipe at the start of a row follows an empty cell.
    opens_empty = not table.is_framed and line.count("|") == len(table.header.cells) - 1
    return TableRow(number, _cells(f"|{line}" if opens_empty else line), "|" in line)


def _cells(line: str) -> list[str]:
    # `\|` is an escaped pipe, unless it follows a Windows path that ends in its separator.
    masked = re.sub(r"(?<!\S)([^\s\\|]*)\\\|", lambda match: f"{match[1]}\0", line)
    cells = masked.removeprefix("|").removesuffix("|").split("|")
    return [cell.replace("\0", "|").strip() for cell in cells]


@lru_cache(maxsize=1024)
def plain(cell: str) -> str:
    """A cell's words, without emphasis, links or code marks."""
    text = re.sub(r"</?[a-z]{1,8}\s*/?>", " ", _LINK.sub(r"\1", cell))
    text = re.sub(r"\\(?=[_*.\[\]()#-])", "", text).replace("&nbsp;", " ")
    text = re.sub(r"[*`]|~~", "", text)
    text = re.sub(r"(?<!\w)(_{1,3})(?=\S)(.{1,200}?)\1(?!\w)", r"\2", text)
    return " ".join(text.split())


def name_in(cell: str) -> str:
    """A repository's name, without a remark such as `(host)` or a decorating emoji."""
    name = re.split(r"\s?[(\[]|\s[—–-]\s|,\s", plain(cell), maxsplit=1)[0]
    return re.sub(r"^[^\w.@]+|[^\w+#]+$", "", name)


def location_in(cell: str) -> str:
    if link := _LINK.search(cell):
        return link[2].strip()
    if code := _CODE.search(cell):
        return code[1].strip()
    text = re.sub(r"\s\((?!x86\))[^()]*\)$", "", cell).strip("* \t")
    text = re.sub(r"^(_{1,3})(.+)\1$", r"\2", text)
    text = text.strip("<>\"' ")
    # Among forward slashes, a backslash is Markdown's escape.
    text = text.replace("\\_", "_") if "/" in text else text
    return "" if _NOTHING.fullmatch(text) and not text.startswith((".", "/")) else text


def is_plainly_a_path(text: str) -> bool:
    return bool(re.match(r"\.\.?(?:[/\\]|$)|[/~]|[A-Za-z]:[/\\]|\w+://|\w+@", text))


def names_in(cell: str) -> list[str]:
    """A list of repositories. Each may be followed by its path, as in a `@repo` block."""
    parted = re.sub(r"<br\s*/?>|`\s+`|\s(?:and|[&+/·])\s", ",", cell)
    text = _ASIDE.sub("", plain(parted)).strip("[]() ")
    if _NOTHING.fullmatch(text):
        return []
    parts = (re.split(r":|\s?(?:→|->)", part)[0].strip("\"' ") for part in re.split("[,;]", text))
    return list(dict.fromkeys(filter(None, map(name_in, parts))))

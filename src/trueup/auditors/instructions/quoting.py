"""Writing a path into a command so that the shell still reads it as one word."""

import re

from trueup.auditors.instructions.mentions import Markup, PathRef
from trueup.auditors.instructions.page import Page

_SPECIAL = re.compile(r"""[ !"#$&'();<>?\[\]^{|}~]""")
_PROGRAM = re.compile(r"[a-z./][\w./-]*")


def quoted_in_place(path: str, mention: PathRef, page: Page) -> str | None:
    """What has to stand in place of the mention. None if no spelling is safe there."""
    quote = _open_quote(mention, page)
    if quote is None:
        return path if " " not in path or mention.markup is Markup.SPAN else None
    if not _SPECIAL.search(path):
        return path
    if mention.block.language in ("cmd", "bat"):
        return path if quote else f'"{path}"'
    if "'" in path or (quote == '"' and re.search(r'["$!]', path)):
        return None
    if quote:
        return path
    # A wildcard only works outside the quotes.
    literal, *pattern = re.split(r"(?=\*)", path, maxsplit=1)
    return f"'{literal}'{''.join(pattern)}" if _SPECIAL.search(literal) else path


def _open_quote(mention: PathRef, page: Page) -> str | None:
    """The quote that is open at a mention: empty if there is none, and None outside a command."""
    for command in page.commands:
        first, last = command.words[0], command.words[-1]
        if not first.start <= mention.start < last.end or mention.markup is Markup.SPAN:
            continue
        # A block with no language may as well hold a list of files.
        if command.certain or (_PROGRAM.fullmatch(first.text) and mention.start > first.end):
            before = page.doc.text[first.start - 1 : mention.start]
            return re.sub(r"""'[^']*'|"[^"]*"|[^'"]""", "", before)[:1]
    return None

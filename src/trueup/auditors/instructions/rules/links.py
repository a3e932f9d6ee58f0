"""Links and heading anchors."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from functools import partial
from urllib.parse import quote

from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.anchors import has_anchor, renamed_anchor, text_with_anchor
from trueup.auditors.instructions.configuration.doubts import is_made_later, may_be_kept_locally
from trueup.auditors.instructions.cues import is_placeholder
from trueup.auditors.instructions.mentions import has_extension
from trueup.auditors.instructions.own_urls import links_to_own_files
from trueup.auditors.instructions.page import Page, holds_word
from trueup.auditors.instructions.references import FileLink
from trueup.auditors.instructions.spelling import (
    exists_in_any_form,
    real_case,
    respell_from,
    through_link,
)
from trueup.auditors.instructions.survey import Survey
from trueup.facts.agent_files import SKILL_PAGE, classify, is_prose
from trueup.facts.definitions import is_source
from trueup.model import Edit, Fix, Problem, Severity
from trueup.repo.tree import join

_DATA_ENDINGS = (".json", ".toml", ".yaml", ".yml")


@Survey.rule("instructions/dead-link", Severity.IMPORTANT, inputs.TEXT_AND_PATHS)
def dead_link(survey: Survey) -> Iterator[Problem]:
    """A link leads to a file that isn't there.

    Agents follow links to load more instructions, and go on without them when that fails. Cursor's
    `mdc:` links and Copilot's `#file:` references count too, and so does the GitHub address of a
    file that left this repository's main branch.
    """
    for page in survey.pages:
        for link in page.links:
            if link.path and (
                problem := dead_target(page, link, _bases(page, link), is_import=False)
            ):
                yield problem
        yield from filter(None, (_dead_url(page, link) for link in links_to_own_files(page)))


@Survey.rule("instructions/dead-anchor", Severity.IMPORTANT, inputs.TEXT_AND_PATHS)
def dead_anchor(survey: Survey) -> Iterator[Problem]:
    """A link names a heading that its file doesn't have.

    The section was renamed or removed, so the reader has to guess which part was meant.
    """
    for page in survey.pages:
        yield from filter(None, (_lost_heading(page, link) for link in page.links if link.anchor))


def _dead_url(page: Page, link: FileLink) -> Problem | None:
    path = join("", link.path)
    if not page.is_wanted(link.text) or page.tree.exists(path):
        return None
    span, untouched = page.span(link.start, link.end), page.is_untouched(link.text)
    if not (removal := page.history.find_removal(path, recent_only=untouched)):
        words = page.around(link.block, link.start, link.end)
        is_made_up = is_placeholder(path) or not has_extension(path) or words.hints("example")
        if untouched or page.passes_over(link.start, link.end, example=is_made_up):
            return None
        # The branch that the address names may be ahead of this one.
        message = f"`{link.text}` does not exist in this repository"
        return Problem(span, link.text, message, severity=Severity.MINOR)
    new = removal.successor
    fix = Fix.replace(span, quote(respell_from(link.path, "", new))) if new else None
    cause = page.cause_of(removal)
    return Problem(span, link.text, removal.describe(link.text), fix, cause=cause).since(removal)


def _lost_heading(page: Page, link: FileLink) -> Problem | None:
    subject = f"{link.text}#{link.anchor}"
    places = (join(base, link.path.lstrip("/")) for base in _bases(page, link))
    path = next(filter(page.tree.is_file, places), "") if link.path else page.doc.path
    is_due = path.endswith((".md", ".mdc")) and page.is_wanted(subject)
    target = page.tree.try_read(path) if is_due else None
    if not target or has_anchor(target.text, link.anchor) or page.doc.is_template:
        return None
    before = text_with_anchor(page.history, path, link.anchor, bool(page.context.change))
    words = page.around(link.block, link.start, link.end)
    if not before and (is_placeholder(link.anchor, in_link=True) or words.hints("example")):
        page.pass_over(link.start, link.anchor_start + len(link.anchor), "example")
        return None
    if not before and _was_dead_under_its_old_name(page, path, link):
        return None
    successor = renamed_anchor(link.anchor, before, target.text) if before else None
    where = f"`{link.text}`" if link.path else "this file"
    message = f"{where} has no heading `#{link.anchor}`"
    message += f"; it is now `#{successor}`" if successor else ""
    end = link.anchor_start + len(link.anchor)
    fix = Fix.replace(page.span(link.anchor_start, end), successor) if successor else None
    # An agent reads a skill's page whole, so it has no use for a table of contents.
    is_harmless = page.doc.published or (page.doc.bundle is not None and not link.path)
    severity = Severity.MINOR if is_harmless and not before else None
    cause = f"`{path}` has no heading `#{link.anchor}`"
    return Problem(page.span(link.start, end), subject, message, fix, severity, cause=cause)


def _was_dead_under_its_old_name(page: Page, path: str, link: FileLink) -> bool:
    """Mending a link's path changes its subject, which must not make its old fault new."""
    change = page.context.change
    if not change or change.old_path(path) == path:
        return False
    return holds_word(change.base.try_read(change.old_path(page.doc.path)), link.anchor)


def _bases(page: Page, link: FileLink) -> Sequence[str]:
    """The right starting point first, then those that an agent would try next."""
    doc = page.doc
    first = doc.home if link.from_home or link.path.startswith("/") else doc.folder
    return list(dict.fromkeys([first, *doc.bases_of(link.path)]))


def dead_target(
    page: Page, link: FileLink, bases: Sequence[str], is_import: bool
) -> Problem | None:
    tree, path = page.tree, link.path.lstrip("/")
    problem = partial(Problem, page.span(link.start, link.end), link.text)
    starts = {join(base, path): base for base in reversed(bases)}
    places = [place for place in reversed(starts) if not place.startswith("..")]
    if not page.is_wanted(link.text) or join(bases[0], path).startswith(".."):
        return None
    if any(exists_in_any_form(tree, place) for place in places):
        return None
    if is_import and "/" not in path and not _is_file_name(path):
        return None
    for place in places:
        if real := real_case(tree, place):
            message = f"`{link.text}` is spelled `{real}` in the repository"
            return problem(message, _fix(page, link, starts[place], real, is_import))
    untouched = page.is_untouched(link.text)
    words = page.around(link.block, link.start, link.end)
    real_places = (tree.resolve(place) or place for place in places)
    if removal := page.history.find_removal(*places, *real_places, recent_only=untouched):
        witnessed = page.named_before(removal, link.text)
        is_package = is_import and not has_extension(path)
        is_example = page.doc.is_template or is_package or words.hints("example")
        reasons = {
            "ignored": may_be_kept_locally(tree, removal),
            "example": is_example and not witnessed,
        }
        if page.passes_over(link.start, link.end, **reasons):
            return None
        place, new = through_link(tree, places, removal)
        fix = _fix(page, link, starts[place], new, is_import)
        message = removal.describe(link.text, new)
        return problem(message, fix, cause=page.cause_of(removal)).since(removal)
    if meant := page.meant_before_move(link.path):
        message = f"this file moved, so `{link.text}` now leads to `{places[0]}`, which is nothing"
        return problem(message, _fix(page, link, bases[0], meant, is_import))
    if untouched:
        return None
    if page.passes_over(
        link.start,
        link.end,
        route_or_placeholder=not _is_meant_to_work(page, link, is_import),
        example=words.hints("example") or page.doc.is_in_sample_page(link.start),
        need_not_exist=words.says("made", "optional"),
        ignored=any(map(tree.is_ignored, places)),
    ):
        return None
    # A subfolder's CLAUDE.md may be a copy from a project in which AGENTS.md stood beside it.
    may_be_copy = page.doc.home and "/" not in path and classify(path)
    # "See @src/app.py" leads an agent there all the same. Mended, it would load the whole file.
    is_pointer = is_source(path) and any(tree.is_file(join(b, path)) for b in page.doc.bases)
    is_doubtful = is_import and (may_be_copy or is_pointer or is_made_later(places[0]))
    # An import that was written from the root is the one fault here with a single remedy.
    others = (join(base, path) for base in page.doc.bases) if is_import and not is_doubtful else ()
    fix = _fix(page, link, bases[0], next(filter(tree.is_file, others), None), is_import)
    where = "" if places[0] == link.text else f" leads to `{places[0]}`, which"
    is_inside = places[0].startswith(f"{page.doc.bundle}/")
    is_sample = (words.is_framed or page.doc.published) and not is_inside
    if not is_import and not is_sample:
        is_sample = _is_another_pages(page, link, places[0])
    severity = Severity.MINOR if is_doubtful or is_sample else None
    return problem(f"`{link.text}`{where} does not exist", fix, severity)


def _is_another_pages(page: Page, link: FileLink, place: str) -> bool:
    """Whether a link that never worked belongs to a page to generate, or to a copied manual."""
    doc, tree, (folder, name) = page.doc, page.tree, posixpath.split(place)
    if not doc.kind.standing and name in page.drawn_outputs:
        return True
    # A skill's AGENTS.md joins its pages for other clients, and keeps their links as they were.
    if doc.bundle and doc.path == f"{doc.bundle}/AGENTS.md":
        return any(each.startswith(f"{doc.bundle}/") for each in tree.named(name))
    # A skill keeps single pages of other manuals, without the folders that they link to.
    if doc.kind.name != SKILL_PAGE.name or doc.folder == doc.bundle or tree.exists(folder):
        return False
    # Where there is such a file, the link only starts from the wrong folder.
    is_in_skill = any(each.startswith(f"{doc.bundle}/") for each in tree.named(name))
    return not is_in_skill and not tree.ending_in(re.sub(r"^(?:\.\.?/)+", "", link.path))


def _is_file_name(path: str) -> bool:
    return is_prose(path) or is_source(path) or path.endswith(_DATA_ENDINGS)


def _is_meant_to_work(page: Page, link: FileLink, is_import: bool) -> bool:
    """Tell a target that never existed from a route, a placeholder, a package or a path alias."""
    path = link.path
    is_elsewhere = page.doc.is_template or path[0] == "/" or "node_modules/" in path
    if is_elsewhere or is_placeholder(path, in_link=True):
        return False
    if not is_import:
        return _is_file_name(path) or ("/" in path and (has_extension(path) or path.endswith("/")))
    top = path.partition("/")[0]
    is_local = "/" in path and any(page.tree.is_folder(join(b, top)) for b in page.doc.bases)
    return bool(page.doc.kind.imports) and (is_prose(path) or (is_local and _is_file_name(path)))


def _fix(page: Page, link: FileLink, base: str, new: str | None, is_import: bool) -> Fix | None:
    if new is None:
        return None
    target = page.tree.try_read(new) if link.anchor and is_prose(new) else None
    if target and not has_anchor(target.text, link.anchor):
        return None
    plain = respell_from(link.path, base, new)
    if is_import:
        text = plain.replace(" ", "\\ ")
    else:
        text = "".join(quote(each) if each in " ()<>#?%" else each for each in plain)
    edits = [Edit(page.span(link.start, link.end), text)]
    if link.label:
        label = page.doc.text[link.label[0] : link.label[1]]
        shown = {link.path: plain, posixpath.basename(link.path): posixpath.basename(plain)}
        old = label.strip("`*")
        if old and shown.get(old, old) != old:
            start = link.label[0] + label.index(old)
            edits.append(Edit(page.span(start, start + len(old)), shown[old]))
    return Fix(tuple(edits))

"""The rules that hold under any pack."""

from collections.abc import Iterator

from trueup.auditors.protocol.inputs import documents
from trueup.auditors.protocol.problems import Fixed
from trueup.auditors.protocol.survey import Survey
from trueup.model import Problem, Severity


@Survey.rule(Fixed.MISSING.value, Severity.IMPORTANT, [documents])
def missing(survey: Survey) -> Iterator[Problem]:
    """A registered repository, or its instruction file, is not there.

    Its cells read `MISSING`. An absent file, or an absent host, is important. Any other absent
    repository is minor, since few people check out them all, and outside `trueup protocol` it is
    only a note.
    """
    return survey.problems_of(Fixed.MISSING)


@Survey.rule(Fixed.UNREADABLE.value, Severity.BLOCKING, [documents])
def unreadable(survey: Survey) -> Iterator[Problem]:
    """An instruction file can't be read as text.

    It is a folder, binary, too large, closed to this user, or a link that leads out of its
    repository. Its cells read `UNREADABLE`.
    """
    return survey.problems_of(Fixed.UNREADABLE)


@Survey.rule(Fixed.CORRUPT.value, Severity.BLOCKING, [documents])
def corrupt(survey: Survey) -> Iterator[Problem]:
    """An instruction file was left in the middle of an edit.

    It has conflict markers, a code fence or a block that never closes, or a last sentence that
    plainly breaks off. Its cells read `CORRUPT`, as no invariant can be trusted on it.
    """
    return survey.problems_of(Fixed.CORRUPT)


@Survey.rule(Fixed.DUPLICATE_BLOCK.value, Severity.IMPORTANT, [documents])
def duplicate_block(survey: Survey) -> Iterator[Problem]:
    """A file has a second `@repo` block.

    Only the first is audited, but an agent may go by either. The same holds for any block that a
    pack checks.
    """
    return survey.problems_of(Fixed.DUPLICATE_BLOCK)


@Survey.rule(Fixed.BEHIND.value, Severity.IMPORTANT, [documents])
def behind(survey: Survey) -> Iterator[Problem]:
    """A copy of shared text lacks the host's later changes.

    The host's history tells which version was copied. The patch is a three-way merge from that
    version, so it keeps what was edited in the copy.
    """
    return survey.problems_of(Fixed.BEHIND)


@Survey.rule(Fixed.EDITED.value, Severity.IMPORTANT, [documents])
def edited(survey: Survey) -> Iterator[Problem]:
    """A copy of shared text says something that the host never said.

    Make the edit in the host, undo it, or declare it in the copy's file with `<!-- trueup:differs
    ID: the reason -->`.
    """
    return survey.problems_of(Fixed.EDITED)


@Survey.rule(Fixed.MISSING_COPY.value, Severity.IMPORTANT, [documents])
def missing_copy(survey: Survey) -> Iterator[Problem]:
    """A file lacks text that the pack says it shares with the host.

    The marked block, the section or the numbered rule is absent, or the block's end marker is.
    """
    return survey.problems_of(Fixed.MISSING_COPY)

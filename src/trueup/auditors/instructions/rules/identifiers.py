"""Names from the code that the text quotes."""

from collections.abc import Iterator

from trueup.auditors.instructions import inputs
from trueup.auditors.instructions.claims.model import Claim, Ending
from trueup.auditors.instructions.claims.renames import successor_of
from trueup.auditors.instructions.command_index import defines_commands
from trueup.auditors.instructions.invocations import invocations_of
from trueup.auditors.instructions.survey import Survey
from trueup.facts.definitions import Sort, word_of
from trueup.model import Fix, Problem, Severity


@Survey.rule("instructions/removed-identifier", Severity.MINOR, [inputs.removed_names])
def removed_identifier(survey: Survey) -> Iterator[Problem]:
    """The instructions quote a name that the code defined, and no longer has.

    Agents will look for it, or call it. This covers functions, classes, types, constants,
    configuration keys and the fields of schemas.
    """
    return _removed(survey, Sort.CODE, Sort.KEY)


@Survey.rule("instructions/removed-variable", Severity.MINOR, [inputs.removed_names])
def removed_variable(survey: Survey) -> Iterator[Problem]:
    """The instructions name an environment variable that the code no longer reads.

    An agent sets it, and nothing happens.
    """
    return _removed(survey, Sort.VARIABLE)


@Survey.rule("instructions/removed-option", Severity.MINOR, [inputs.removed_names])
def removed_option(survey: Survey) -> Iterator[Problem]:
    """The instructions use a flag or a subcommand that the project's program no longer declares.

    The command fails, and the agent has to guess what took its place.
    """
    return _removed(survey, Sort.FLAG, Sort.SUBCOMMAND)


@Survey.rule("instructions/changed-value", Severity.MINOR, [inputs.removed_names])
def changed_value(survey: Survey) -> Iterator[Problem]:
    """The instructions give a setting's value or default, and the code has changed it.

    Agents reason from the old value, or put it back.
    """
    for ending, _ in survey.removed_names:
        if " = " in ending.claim.name and (successor := successor_of(ending)):
            claim, (key, _, value) = ending.claim, successor.partition(" = ")
            cause = f"`{key}` is now `{value}` in `{ending.path}`: it changed {ending.when}"
            caveat = "Check that the rest of the sentence holds for the new value."
            yield claim.problem(cause, Fix.replace(claim.span, value, caveat))


def _removed(survey: Survey, *sorts: Sort) -> Iterator[Problem]:
    for ending, sort in survey.removed_names:
        claim = ending.claim
        if sort not in sorts:
            continue
        what = f"the {sort} `{claim.text}`"
        if sort is Sort.KEY and _was_a_task(survey, ending):
            claim.pass_over("reported_as_a_dead_command")
        elif not (successor := word_of(successor_of(ending) or "")):
            yield claim.problem(f"{what} was removed from `{ending.path}` {ending.when}")
        elif claim.line_holds(successor):
            claim.pass_over("names_its_successor")
        else:
            cause = f"{what} was renamed to `{successor}` {ending.when}"
            yield claim.problem(cause, Fix.replace(claim.span, successor))


def _was_a_task(survey: Survey, ending: Ending[Claim]) -> bool:
    """Whether the text runs the name, and the key was what defined that command."""
    claim, path = ending.claim, ending.path
    calls = (call for command in claim.page.commands for call in invocations_of(command))
    return any(
        survey.commands.removal(call.runner, path, claim.name, recent=not ending.step)
        for call in calls
        if call.name.start == claim.start and defines_commands(call.runner, path)
    )

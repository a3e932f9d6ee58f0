"""What a template has to say. Each check adds its text as a patch."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from trueup.auditors.roles.fault import Fault
from trueup.auditors.roles.places import DAEMON
from trueup.auditors.roles.postman import wording
from trueup.auditors.roles.postman.era import Era
from trueup.auditors.roles.postman.roles import Role
from trueup.auditors.roles.postman.slots import Addition
from trueup.model import Fix, Severity, rule
from trueup.model.phrases import listed

_OTHER_RECIPIENT = "the recipient was chosen from the edges; another neighbour may suit better"


@rule("roles/pong", Severity.BLOCKING, advice=True)
def pong(role: Role) -> Iterator[Fault]:
    """A template never tells its node to address postman.

    Until version 0.3.32, a node counts as active only once it has sent a message to `postman`.
    Before that, no other node is told that it can talk to it. "Via postman" is not enough, and
    neither is `on_join`, which the daemon never delivered.
    """
    if role.team.era is Era.PONG and not role.writes_to_daemon:
        cause = "never mentions postman as a recipient"
        if DAEMON in role.own.mentions:
            cause = "names postman only as a way of routing, never as the recipient"
        effect = "so the node is never marked PONG-active, and stays out of talks_to_line"
        yield lack(role, f"{cause}, {effect}", wording.pong)


@rule("roles/routing", Severity.IMPORTANT, advice=True)
def routing(role: Role) -> Iterator[Fault]:
    """A template names nobody to send its results to.

    The agent has to guess a recipient, and mail for anyone but a neighbour is a dead letter.
    """
    if role.neighbours and not role.recipients:
        choices = listed(role.ranked_neighbours)
        text = f"names no recipient for its output; the node can write to {choices}"
        yield lack(role, text, wording.routing, chooses=len(role.neighbours) > 1)


@rule("roles/completion", Severity.IMPORTANT, advice=True)
def completion(role: Role) -> Iterator[Fault]:
    """A template has no machine-readable word for a finished task.

    Without a signal such as DONE, APPROVED or BLOCKED, the recipient has to guess from prose
    whether the work is over. Severity labels and ACK don't say that.
    """
    if not role.signals_sent:
        text = "defines no completion signal, such as DONE, that a recipient can parse"
        yield lack(role, text, wording.completion)


@rule("roles/fallback", Severity.IMPORTANT, advice=True)
def fallback(role: Role) -> Iterator[Fault]:
    """A template doesn't say whom to write to when its contact is away.

    Waiting, or sending to the absent node anyway, stalls the team. A node with one neighbour has
    no second recipient, so there this is minor, and any step beyond waiting passes.
    """
    if not role.neighbours or role.has_fallback:
        return
    away = f"`{role.ranked_neighbours[0]}` is absent from talks_to_line"
    if len(role.neighbours) == 1:
        text = f"says nothing to do but wait while its only neighbour {away}"
        if not role.own.absences:
            text = f"doesn't say what to do while its only neighbour {away}"
        yield lack(role, text, wording.fallback, severity=Severity.MINOR)
    else:
        text = f"names no other neighbour to write to when {away}"
        yield lack(role, text, wording.fallback, chooses=len(role.neighbours) > 2)


@rule("roles/on-join", Severity.MINOR)
def on_join(role: Role) -> Iterator[Fault]:
    """A node's `on_join` is empty or absent.

    The field holds the node's startup context. It was removed in version 0.4.8, so a Markdown
    configuration is checked only if some node of it has the heading.
    """
    slot = role.node.on_join
    if role.team.has_on_join and slot.is_empty:
        text = wording.on_join(role)
        yield Fault(
            slot.span,
            role.name,
            f"`on_join` of `{role.name}` is empty, so the node has no startup context",
            Fix((slot.fill(text),)),
            field=role.team.field(slot.span, role.name, "on_join"),
            remedy=text if slot.span.path.endswith(".md") else f'on_join = "{text}"',
        )


def lack(
    role: Role,
    complaint: str,
    word: Callable[[Role], Addition],
    *,
    chooses: bool = False,
    severity: Severity | None = None,
    judgment: bool = False,
) -> Fault:
    """A fault that is mended by adding to the template."""
    slot = role.node.template
    addition = word(role)
    # Additions to a template that isn't there would each create it, so they share one edit.
    text = _whole_template(role) if slot.is_empty else addition[1]
    edit = slot.fill(text) if slot.is_empty else slot.append(addition)
    return Fault(
        slot.span,
        role.name,
        f"The template of `{role.name}` {complaint}",
        Fix((edit,), _OTHER_RECIPIENT if chooses and not slot.is_empty else None),
        severity,
        judgment or role.has_unread_text,
        field=role.team.field(slot.span, role.name, "template"),
        remedy=text,
    )


def _whole_template(role: Role) -> str:
    wanted = {
        wording.pong: role.team.era is Era.PONG,
        wording.routing: bool(role.neighbours),
        wording.relay: len(role.neighbours) > 1,
        wording.completion: True,
        wording.fallback: bool(role.neighbours),
    }
    parts = [word(role)[1] for word, is_wanted in wanted.items() if is_wanted]
    # Once it has a template, a signal that it doesn't send would be a new finding.
    for waiter, signal in wording.waiting_on(role):
        if f"{signal}:" not in wording.completion(role)[1]:
            parts.append(wording.awaited_signal(waiter, signal)[1])
    return "\n\n".join(parts)

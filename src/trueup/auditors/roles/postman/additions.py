"""The text that patches add, worded from a node's own neighbours."""

from __future__ import annotations

import re
from collections.abc import Iterator
from textwrap import fill

from trueup.auditors.roles.postman.era import Era
from trueup.auditors.roles.postman.roles import Role
from trueup.auditors.roles.postman.slots import Addition
from trueup.auditors.roles.prose.signals import Use

_WIDTH = 80
_MOST_NAMES = 6
_REVIEWING = re.compile(r"\b(?:review|approve|approval|verdict|audit|scrutini[sz]e|overseer)\b")


def pong(role: Role) -> Addition:
    return _addition(
        "Startup",
        "On session start, send a PONG message addressed TO postman (recipient = postman, "
        "not via postman). This registers you as active.",
    )


def routing(role: Role) -> Addition:
    return _addition("Routing", f"Send your results to {role.ranked_neighbours[0]}.")


def completion(role: Role) -> Addition:
    opening = role.node.template.passage.text[:400].lower()
    if _REVIEWING.search(opening) and "DONE" not in _expected_of(role):
        text = (
            "Reply with APPROVED: <summary> when approving, or REJECTED: <reason> when rejecting."
        )
    else:
        text = "Reply with DONE: <summary> when you finish, or BLOCKED: <reason> when you cannot."
    return _addition("Completion Signal", text)


def _expected_of(role: Role) -> set[str]:
    others = (role.peers.roles.get(name) for name in role.ranked_neighbours[:_MOST_NAMES])
    signals = (signal for other in others if other for signal in other.own.signals)
    return {s.token.text for s in signals if s.use is Use.AWAITED and s.origin == role.name}


def fallback(role: Role) -> Addition:
    primary = role.ranked_neighbours[0]
    second = next((name for name in role.ways_to(primary) if name != primary), None)
    if not second:
        action = sit_out()
    elif role.team.graph.links(second, primary):
        action = f"send to {second}, who will relay"
    else:
        action = f"send to {second} instead, and say whom the message was meant for"
    return _addition("Fallback", f"If {primary} is absent from talks_to_line, {action}.")


def sit_out(signals: str = "") -> str:
    message = f"{signals} message".strip()
    return f"save your {message}, carry on with what you can, and retry later"


def relay(role: Role) -> Addition:
    primary, *others = role.ranked_neighbours[:_MOST_NAMES]
    senders = " or ".join(others)
    return _addition(
        "Relay",
        f"When a message from {senders} needs a decision that is not yours, forward it to "
        f"{primary}. Return the answer to the node that asked.",
    )


def waiting_on(role: Role) -> Iterator[tuple[Role, str]]:
    """Its neighbours, each with the signals that it may be waiting for from this node."""
    for waiter in filter(None, map(role.peers.roles.get, role.ranked_neighbours)):
        awaited = [signal for signal in waiter.own.signals if signal.use is Use.AWAITED]
        # The first of "APPROVED or REJECTED" is enough.
        firsts = {s.sentence: s.token.text for s in awaited[::-1] if s.origin in (None, role.name)}
        yield from ((waiter, word) for word in sorted(set(firsts.values())))


def awaited_signal(waiter: Role, signal: str) -> Addition:
    text = f"When work that {waiter.name} asked for succeeds, send {signal} to {waiter.name}."
    return _addition(f"Signal for {waiter.name}", text)


def on_join(role: Role) -> str:
    if role.name == role.team.ui_node:
        duty = "await requests from the user"
    elif role.neighbours:
        distances = role.team.distances
        source = min(role.ranked_neighbours, key=lambda name: distances.get(name, 0))
        duty = f"await task assignment from {source}"
    else:
        duty = "await task assignment"
    if role.team.era is Era.PONG:
        return f"You are {role.name}. Send PONG to postman on startup, then {duty}."
    return f"You are {role.name}. On startup, {duty}."


def whole_template(role: Role) -> str:
    wanted = {
        pong: role.team.era is Era.PONG,
        routing: bool(role.neighbours),
        relay: len(role.neighbours) > 1,
        completion: True,
        fallback: bool(role.neighbours),
    }
    parts = [word(role)[1] for word, is_wanted in wanted.items() if is_wanted]
    # Once it has a template, a signal that it doesn't send would be a new finding.
    for waiter, signal in waiting_on(role):
        if f"{signal}:" not in completion(role)[1]:
            parts.append(awaited_signal(waiter, signal)[1])
    return "\n\n".join(parts)


def _addition(title: str, text: str) -> Addition:
    return title, fill(text, _WIDTH, break_on_hyphens=False, break_long_words=False)

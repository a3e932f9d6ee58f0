"""Whether the hops and signals that a template describes can happen."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import groupby

from trueup.auditors.roles.fault import Fault
from trueup.auditors.roles.places import DAEMON
from trueup.auditors.roles.postman import wording
from trueup.auditors.roles.postman.era import Era
from trueup.auditors.roles.postman.rewrite import Rewrite, redirect, reword, strike
from trueup.auditors.roles.postman.roles import Role
from trueup.auditors.roles.postman.template_rules import lack
from trueup.auditors.roles.prose.routes import Route, Way
from trueup.auditors.roles.prose.signals import Signal, Use
from trueup.model import Fix, Severity, rule
from trueup.model.phrases import listed

# Each finding quotes its sentence, so an endless one would cost its length squared.
MAX_HOPS_A_SENTENCE = 20
_OR_ADD_THE_EDGE = "if this route is meant, add the edge instead"


@rule("roles/cross-edge", Severity.IMPORTANT, advice=True)
def cross_edge(role: Role) -> Iterator[Fault]:
    """A template describes a hop that the edges don't allow.

    Mail to anyone but a neighbour is a dead letter. An order to send some is a plain fault. A hop
    between two other nodes is flagged as judgment, and so is a node that stands between several
    neighbours and whose template mentions none of them. Prohibitions are not routes.
    """
    if not role.neighbours:
        return
    by_sentence = groupby(role.own.routes, key=lambda route: route.sentence)
    faults = [fault for _, routes in by_sentence for fault in _impossible_hops(role, list(routes))]
    yield from faults
    covered = {*role.own.mentions, *role.recipients}
    if not faults and len(role.neighbours) > 1 and role.neighbours.isdisjoint(covered):
        between = listed(role.ranked_neighbours)
        text = f"mentions none of its neighbours, so its relay duty between {between} is unstated"
        yield lack(role, text, wording.relay, chooses=True, judgment=True)


def _impossible_hops(role: Role, routes: list[Route]) -> Iterator[Fault]:
    """Those of one sentence."""
    broken = [route for route in routes if route.is_firm and not _is_possible(role, route, routes)]
    del broken[MAX_HOPS_A_SENTENCE:]
    if hops := [route for route in broken if route.sender]:
        sender, recipient = hops[0].sender, hops[0].recipient
        assert sender
        text = f"describes a hop from `{sender.node}` to `{recipient.node}`, which share no edge"
        yield _fault(role, hops[0], text, reword(role, broken, routes), judgment=True)
        return
    for route, rewrite in zip(broken, redirect(role, broken), strict=True):
        name = route.recipient.text
        cause = "is not its neighbour" if route.recipient.node else "is no node"
        text = f"sends to `{name}`, which {cause}; it can write to {listed(role.ranked_neighbours)}"
        yield _fault(role, route, text, rewrite, judgment=route.is_guess)


def _is_possible(role: Role, route: Route, beside: list[Route]) -> bool:
    sender = route.sender.node if route.sender else role.name
    recipient, near = route.recipient.node, role.neighbours
    if not recipient:
        family = role.cast.names.family(route.recipient.word)
        return role.name in family or not near.isdisjoint(family)
    if not sender or sender == recipient or DAEMON in (sender, recipient):
        return True
    # "a → b → c" lists the stages of work that the reader hands round.
    is_stage = route.way is Way.ARROW and sum(each.way is Way.ARROW for each in beside[:9]) > 1
    runs_through = (is_stage or route.way is Way.FLOW) and sender in near and recipient in near
    return runs_through or role.team.graph.links(sender, recipient)


def _fault(role: Role, route: Route, text: str, rewrite: Rewrite, *, judgment: bool) -> Fault:
    slot = role.node.template
    return Fault(
        slot.span_of(route.recipient.start, route.recipient.end),
        role.name,
        f"The template of `{role.name}` {text}",
        Fix(rewrite.edits, _OR_ADD_THE_EDGE),
        judgment=judgment,
        field=role.team.field(slot.span, role.name, "template"),
        remedy=rewrite.result,
    )


@rule("roles/dead-letter", Severity.MINOR, advice=True)
def dead_letter(role: Role) -> Iterator[Fault]:
    """A template addresses postman, which no longer takes mail.

    The handshake that early versions needed was removed in 0.3.32. Since then, a message to
    `postman` goes to the dead letters.
    """
    slot = role.node.template
    if role.team.era is Era.PONG or role.name in role.team.linked_to_daemon:
        return
    orders = {route.sentence: route for route in role.daemon_routes if route.is_firm}
    for route in orders.values():
        rewrite = strike(role, route)
        yield Fault(
            slot.span_of(route.recipient.start, route.recipient.end),
            role.name,
            f"The template of `{role.name}` sends to `postman`, which takes no mail in this era",
            Fix(rewrite.edits, "keep it if your daemon is older than 0.3.32, and set `roles.era`"),
            field=role.team.field(slot.span, role.name, "template"),
            remedy=rewrite.result,
        )


@rule("roles/unsent-signal", Severity.IMPORTANT, judgment=True, advice=True)
def unsent_signal(role: Role) -> Iterator[Fault]:
    """A node waits for a signal that no neighbour is told to send.

    One template says "wait for APPROVED" and the other says "reply LGTM", so the wait may never
    end.
    """
    slot, seen = role.node.template, set()
    awaited = (signal for signal in role.own.signals if signal.use is Use.AWAITED)
    for _, group in groupby(awaited, key=lambda signal: (signal.sentence, signal.origin)):
        signals = list(group)
        words, first = [signal.token.text for signal in signals], signals[0]
        senders = _senders(role, first)
        if not senders or (first.token.text, first.origin) in seen:
            continue
        seen.add((first.token.text, first.origin))
        if any(word in sender.signals_sent for sender in senders for word in words):
            continue
        addition = wording.awaited_signal(role, words[0])
        who = f"`{first.origin}` is not" if first.origin else "no neighbour is"
        yield Fault(
            slot.span_of(first.token.start, first.token.end),
            role.name,
            f"`{role.name}` waits for {listed(words, 'or')}, which {who} told to send",
            Fix(
                (senders[0].node.template.append(addition),),
                "or change the word that is waited for",
            ),
            field=role.team.field(senders[0].node.template.span, senders[0].name, "template"),
            remedy=addition[1],
        )


def _senders(role: Role, signal: Signal) -> list[Role]:
    """Who could send it. Empty when that can't be known."""
    if signal.origin:
        names = [signal.origin] if signal.origin in role.neighbours else []
    else:
        # The human may send it, too.
        is_human = role.name == role.team.ui_node or {"user", "human"} & {*signal.sentence.words}
        names = [] if is_human else role.ranked_neighbours
    senders = [role.cast.roles[name] for name in names if name in role.cast.roles]
    is_known = all(not (s.has_unread_text or s.node.template.is_empty) for s in senders)
    return senders if is_known and len(senders) == len(names) else []

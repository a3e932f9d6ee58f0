"""Every combination of votes gives the table's code."""

import json
from itertools import product

import pytest

from trueup.auditors.differential.voting import Ballot, classify, needs_rerun

# "m" is a match, and "x" and "y" differ on two points.
VOTES = {"m": frozenset(), "x": frozenset({0}), "y": frozenset({1})}
TABLE = {
    ("match", "match"): "BD-COHERENT",
    ("differ", "match"): "A-ONLY-DRIFT",
    ("match", "differ"): "B-ONLY-DRIFT",
    ("differ", "differ"): "BIDIRECTIONAL-DRIFT",
}
BY_MATCHES_OF_FIVE = ["differ", "differ", "split", "split", "match", "match"]


def ballot(first, rerun=""):
    return Ballot([VOTES[vote] for vote in first], [VOTES[vote] for vote in rerun])


def rounds(size, letters="mx"):
    return ["".join(votes) for votes in product(letters, repeat=size)]


def every_direction():
    """Each course that one direction can take at N = 3 and at N = 5, and where it ends."""
    yield ballot("mmm"), "match"
    yield ballot("xxx"), "differ"
    for five in rounds(5):
        yield ballot(five), BY_MATCHES_OF_FIVE[five.count("m")]
        for three in set(rounds(3)) - {"mmm", "xxx"}:
            yield ballot(three, five), BY_MATCHES_OF_FIVE[five.count("m")]


def test_every_combination_of_votes():
    directions = list(every_direction())
    assert len(directions) == 2 + 32 + 6 * 32
    for (a, a_ends), (b, b_ends) in product(directions, repeat=2):
        assert classify(a, b) == TABLE.get((a_ends, b_ends), "INCONSISTENT-BLIND"), (a, b)


@pytest.mark.parametrize("size", [3, 5])
def test_two_drifts_are_one_only_on_the_same_point(size):
    for a, b in product(rounds(size, "xy"), repeat=2):
        same = max("xy", key=a.count) == max("xy", key=b.count)
        expected = "BIDIRECTIONAL-DRIFT" if same else "INCONSISTENT-BLIND"
        assert classify(ballot(a), ballot(b)) == expected, (a, b)


def test_a_rerun_that_divides_on_another_point_still_splits():
    for five in rounds(5, "my"):
        expected = {"mmmmm": "BD-COHERENT", "yyyyy": "A-ONLY-DRIFT"}.get(five, "INCONSISTENT-BLIND")
        assert classify(ballot("mmx", five), ballot("mmm")) == expected, five


def test_only_a_split_of_fewer_than_five_is_rerun():
    for size in (2, 3, 4, 5):
        for votes in rounds(size):
            expected = size < 5 and "m" in votes and "x" in votes
            assert needs_rerun([vote == "x" for vote in votes]) == expected


@pytest.mark.parametrize(
    ("a", "b", "code", "action", "runs"),
    [
        ("mmm", "mmm", "BD-COHERENT", "acknowledged-coherent", (3, 3)),
        ("xxx", "mmm", "A-ONLY-DRIFT", "advisory", (3, 3)),
        ("mmm", "xxx", "B-ONLY-DRIFT", "reconcile-EARS", (3, 3)),
        ("xxx", "xxx", "BIDIRECTIONAL-DRIFT", "triage-required", (3, 3)),
        ("xxx", "yyy", "INCONSISTENT-BLIND", "reconcile-EARS", (3, 3)),
        ("mmx" + "mmmmx", "mmm", "BD-COHERENT", "acknowledged-coherent", (8, 3)),
        ("mmm", "mxx" + "xxxxm", "B-ONLY-DRIFT", "reconcile-EARS", (3, 8)),
        ("mmm", "mmx" + "mmmxx", "INCONSISTENT-BLIND", "reconcile-EARS", (3, 8)),
        ("mmx" + "mmmmy", "mmm", "INCONSISTENT-BLIND", "reconcile-EARS", (8, 3)),
    ],
)
def test_the_command_votes_and_reruns(audit, model, a, b, code, action, runs):
    model.a, model.b = a, b
    entry = audit()
    assert (entry["classification"], entry["action"]) == (code, action)
    assert (len(model.of("A")), len(model.of("B"))) == runs
    assert len(model.of("compare")) == sum(runs)
    assert entry["runs"] == (5 if 8 in runs else 3)


@pytest.mark.parametrize(
    ("rerun", "state", "code"),
    [
        ("mmuuu", "failed", None),
        ("mmmuu", "failed", None),
        ("mmmmu", "classified", "BD-COHERENT"),
        ("mmmxu", "classified", "INCONSISTENT-BLIND"),
    ],
)
def test_a_rerun_that_lost_votes_needs_four_all_the_same(shop, model, rerun, state, code):
    model.a = "xxm" + rerun
    done = shop.run("differential", "AUTH-LOCK-001", "--yes", "--format", "json")
    (entry,) = json.loads(done.out)["audits"]
    assert (entry["state"], entry["classification"]) == (state, code)


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("possible-bug", "reconcile-code"),
        ("Latent-Refactor-Hazard", "reconcile-EARS"),
        ("pure-documentation", "reconcile-EARS"),
        ("who knows", "reconcile-code"),
    ],
)
def test_a_drifts_kind_says_where_its_repair_starts(audit, model, kind, expected):
    model.a, model.b, model.kind = "xxx", "xxx", kind
    assert audit()["after_triage"] == expected

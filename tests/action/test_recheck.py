import json

import pytest

from tests.auditors.differential.doubles import KEY, Server
from tests.auditors.recheck.shop import FILES, MORE_ATTEMPTS
from tests.auditors.recheck.test_verdicts import FALSE, WORDING


@pytest.fixture
def changed(job):
    job.on_main(FILES)
    job.origin.git("merge", "-q", "main")
    job.origin.commit(MORE_ATTEMPTS)
    return job


def test_the_list_alone_gets_no_comment(changed):
    assert (changed.run().status, changed.github.writes) == (0, [])
    assert "tried three times" in changed.summary
    assert [each["line"] for each in changed.report()["statements"]] == [3]


def test_it_is_folded_into_a_comment_that_there_is(changed):
    changed.origin.commit({"src/cart.py": None})
    changed.run()
    (comment,) = changed.github.conversation
    folded = comment["body"].partition("<details><summary>Statements to recheck</summary>")[2]
    assert "tried three times" in folded.partition("</details>")[0]


@pytest.mark.parametrize("inputs", [{"INPUT_IGNORE": "recheck"}, {"INPUT_ONLY": "roles"}])
def test_it_can_be_turned_off(changed, inputs):
    changed.run(**inputs)
    assert "tried three times" not in changed.summary


def test_a_models_verdict_is_in_the_review(changed):
    with Server() as server:
        server.model.answer = lambda *question: json.dumps({"verdicts": [FALSE]})
        inputs = {"INPUT_RECHECK": "anthropic", "INPUT_BASE_URL": server.url}
        changed.run(**inputs, ANTHROPIC_API_KEY=KEY)
        assert server.requests == []  # It is offline.
        assert changed.run(**inputs, ANTHROPIC_API_KEY=KEY, INPUT_OFFLINE="false").status == 0
    (comment,) = changed.github.conversation
    assert f"+{WORDING}" in comment["body"]


def test_a_back_end_that_cannot_run_leaves_the_list(changed):
    assert changed.run(INPUT_RECHECK="openai", INPUT_OFFLINE="false").status == 0
    assert "No model judged" in changed.summary
    assert "tried three times" in changed.summary

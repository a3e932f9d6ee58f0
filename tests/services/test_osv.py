"""The two sources of advisories."""

import time

import pytest

from tests.auditors.health.samples import (
    QS,
    npm_project,
)
from tests.services.osv_server import OsvServer
from trueup.model.advisories import Release
from trueup.services import osv as client

OLD_QS = Release("npm", "qs", "6.5.2")
PROJECT = npm_project({"qs": "6.5.2"}) | {"index.js": "run();\n"}


@pytest.fixture
def osv(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with OsvServer() as server:
        server.reset()
        yield server


def api(osv, **environment):
    return client.OsvApi({"TRUEUP_OSV_URL": osv.url, **environment}, client.RetryPolicy(2, 0, 5))


def ids(answer, release=OLD_QS):
    return [each.id for each in answer.checked[release]]


def test_queries_go_in_batches_within_the_limit(osv):
    releases = [Release("npm", f"p{number}", "1.0.0") for number in range(1000)]
    osv.add(QS, "qs", "6.5.2")
    answer = api(osv).look_up([*releases, OLD_QS])
    assert [len(batch) for batch in osv.batches] == [1000, 1]
    assert (len(answer.checked), ids(answer)) == (1001, ["GHSA-qs"])


def test_only_unfinished_queries_are_sent_again(osv):
    osv.page_size = 2
    for number in range(5):
        osv.add(QS | {"id": f"A-{number}"}, "qs", "6.5.2")
    answer = api(osv).look_up([Release("npm", "ms", "2.0.0"), OLD_QS])
    assert ids(answer) == [f"A-{number}" for number in range(5)]
    assert [len(batch) for batch in osv.batches] == [2, 1, 1, 1]


@pytest.mark.parametrize("script", [[429, 503], ["drop"], [None, 500, 502]])
def test_a_passing_fault_is_retried(osv, script):
    osv.add(QS, "qs", "6.5.2")
    osv.script = list(script)
    answer = api(osv).look_up([OLD_QS])
    assert (answer.failed, ids(answer)) == (False, ["GHSA-qs"])


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ([500] * 3, "status 500"),
        (["drop"] * 3, "could not be reached"),
        (["<html>"], "not in its format"),
        (["{}"], "not in its format"),
        (['{"results": []}'], "0 results for 1"),
        (['{"results": [{"next_page_token": "x"}]}'] * client.MAX_PAGES, "pages"),
        ([None, 404], "status 404"),
    ],
)
def test_a_lasting_fault_checks_nothing(osv, script, cause):
    osv.add(QS, "qs", "6.5.2")
    osv.script = list(script)
    source = api(osv)
    answer = source.look_up([OLD_QS])
    assert (answer.failed, answer.checked) == (True, {})
    assert cause in answer.gaps[0]
    asked = len(osv.requests)
    assert source.look_up([OLD_QS]).failed
    assert len(osv.requests) == asked


def test_answers_are_cached_for_an_hour_and_records_until_modified(osv, monkeypatch):
    osv.add(QS, "qs", "6.5.2")
    for _ in range(2):
        assert ids(api(osv).look_up([OLD_QS])) == ["GHSA-qs"]
    assert osv.requests == ["/v1/querybatch", "/v1/vulns/GHSA-qs"]
    later = time.time() + client.FRESH_SECONDS + 1
    monkeypatch.setattr(client.time, "time", lambda: later)
    assert ids(api(osv).look_up([OLD_QS])) == ["GHSA-qs"]
    assert osv.requests[2:] == ["/v1/querybatch"]


def test_goprivate_is_honoured_and_crates_go_by_package_url(osv):
    releases = [Release("go", "github.com/corp/b", "1.0.0"), Release("cargo", "time", "0.1.0")]
    api(osv, GOPRIVATE="example.com,github.com/corp").look_up(releases)
    assert osv.queries == [{"package": {"purl": "pkg:cargo/time"}, "version": "0.1.0"}]

"""Whatever GitHub does, the findings reach the annotations and the summary, and set the status."""

import pytest

from tests.action.conftest import START
from tests.action.double import GitHub, RefusalError
from tests.action.workflow import Workflow


def run(job, **variables):
    result = job.run(**variables)
    assert result.status == 1
    assert result.out.count("::warning file=") == job.summary.count("instructions/") > 0
    return job.report()["notes"]


def test_a_read_only_token_is_one_note(broken):
    broken.github.can_write = False
    (note,) = run(broken)
    assert "`pull-requests: write`" in note
    assert len(broken.github.writes) == 1
    assert broken.run(INPUT_FAIL_ON="never").status == 0


def test_without_a_token_nothing_is_asked(broken):
    assert (run(broken, GITHUB_TOKEN=""), broken.github.requests) == ([], [])


def test_an_unreachable_service_is_a_note(broken):
    broken.github.close()
    assert "did not answer" in run(broken)[0]


@pytest.mark.parametrize("refused", [{"b"}, {"a", "d"}, set("abcde")])
def test_a_refused_comment_moves_to_the_summary(job, refused):
    job.origin.commit({f"{name}/AGENTS.md": f"[x](gone-{name}.md)\n" for name in "abcde"})
    job.github.too_large = {f"{name}/AGENTS.md" for name in refused}
    run(job)
    run(job)
    assert sorted(comment["path"][0] for comment in job.github.comments) == sorted(
        set("abcde") - refused
    )
    assert {
        name for name in "abcde" if f"gone-{name}" in job.github.conversation[0]["body"]
    } == refused
    assert len(refused) > 1 or len(job.github.reviews) == 1


def test_a_pending_review_sends_everything_to_the_summary(broken):
    broken.github.has_pending_review = True
    assert "pending review" in run(broken)[0]
    assert broken.github.conversation[0]["body"].count("instructions/") == 2


@pytest.mark.parametrize("worked", [True, False])
@pytest.mark.parametrize("status", [502, None])
def test_a_failed_post_is_looked_for_before_it_is_repeated(broken, status, worked):
    for ending in ("/reviews", "issues/7/comments"):
        broken.github.fail("POST", ending, RefusalError(status, "Oops"), after_working=worked)
    assert run(broken) == []
    assert (len(broken.github.comments), len(broken.github.conversation)) == (1, 1)


@pytest.mark.parametrize(
    ("refusal", "seconds"),
    [
        (RefusalError(429, "Slow down", {"Retry-After": "7"}), 7),
        (RefusalError(403, "Limit", {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1030}), 31),
        (RefusalError(403, "You have exceeded a secondary rate limit"), 60),
        (RefusalError(422, "was submitted too quickly"), 10),
    ],
)
def test_a_rate_limit_is_waited_out(broken, waits, refusal, seconds):
    broken.github.fail("POST", "/reviews", refusal)
    assert (run(broken), waits, len(broken.github.comments)) == ([], [seconds], 1)


def graphql_error(error, headers=None):
    refusal = RefusalError(200, "", headers)
    refusal.body = {"errors": [error]}
    return refusal


@pytest.fixture
def mended(job):
    """Three comments on findings that are now mended, which the token can only minimise."""
    job.origin.commit({f"{name}/AGENTS.md": f"[x](gone-{name}.md)\n" for name in "abc"})
    job.github.can_resolve = False
    run(job)
    job.origin.commit({f"{name}/AGENTS.md": "Be brief.\n" for name in "abc"})
    return job


def refuse_the_first_minimise(github, refusal):
    pending = [refusal]

    def intercept(method, path, perform):
        if pending and "minimizeComment" in str(github.requests[-1]):
            raise pending.pop()

    github.interceptors.append(intercept)


@pytest.mark.parametrize(
    ("error", "headers", "seconds"),
    [
        ({"type": "RATE_LIMITED"}, {"X-RateLimit-Remaining": 0, "X-RateLimit-Reset": 1030}, 31),
        ({"message": "You have exceeded a secondary rate limit"}, {"Retry-After": 7}, 7),
        ({"type": "RATE_LIMITED"}, {}, 60),
    ],
)
def test_a_rate_limit_with_status_200_is_waited_out(mended, waits, error, headers, seconds):
    refuse_the_first_minimise(mended.github, graphql_error(error, headers))
    assert mended.run().status == 0
    assert (mended.report()["notes"], waits, mended.github.open_comments) == ([], [seconds], [])


@pytest.mark.parametrize(
    "refusal", [graphql_error({"type": "FORBIDDEN"}), RefusalError(502, ""), RefusalError(403, "")]
)
def test_one_failed_minimise_leaves_only_that_comment_open(mended, waits, refusal):
    refuse_the_first_minimise(mended.github, refusal)
    assert mended.run().status == 0
    (note,) = mended.report()["notes"]
    assert note.startswith("1 of the comments on mended findings could not be closed")
    assert ([c["minimised"] for c in mended.github.comments], waits) == ([False, True, True], [])


def test_the_wait_has_a_bound(broken, waits):
    broken.github.fail("GET", "/comments", *[RefusalError(429, "No", {"Retry-After": "50"})] * 9)
    assert "outlasts the 120 s" in run(broken)[0]
    assert waits == [50, 50]


@pytest.mark.parametrize("cause", ["no patch", "406", "3,000 files"])
def test_the_local_diff_stands_in(broken, cause):
    if cause == "no patch":
        broken.github.without_patch = {"docs/AGENTS.md"}
    elif cause == "406":
        broken.github.fail("GET", "/files", RefusalError(406, "too_large"))
    else:
        listed = list(broken.github.files())
        broken.github.files = lambda: listed
        broken.origin.commit({f"a/{number}.txt": "" for number in range(3000)})
    large = ["The change is large, so recheck left out 2,002 files."]
    assert run(broken) == (large if cause == "3,000 files" else [])
    assert "```suggestion" in broken.github.comments[0]["body"]
    assert cause != "3,000 files" or not any(
        "/files" in path for _, path, _ in broken.github.requests
    )


def test_a_hunk_with_other_text_gets_no_comment(broken):
    listed = [
        {**file, "patch": file.get("patch", "").replace("Read", "Skim")}
        for file in broken.github.files()
    ]
    broken.github.files = lambda: listed
    run(broken)
    assert broken.github.comments == []


def test_nothing_stale_is_posted(broken):
    event = broken.pull_request()
    broken.origin.commit({"later.txt": ""})
    assert "head moved" in run(broken, event=event)[0]
    assert broken.github.writes == []


def test_enterprise_server(tmp_path):
    job = Workflow(tmp_path, START, prefix="/api/v3")
    job.origin.commit({"src/store.py": None})
    run(job, GITHUB_SERVER_URL="https://git.example.com", GITHUB_GRAPHQL_URL="")
    run(job, GITHUB_SERVER_URL="https://git.example.com", GITHUB_GRAPHQL_URL="")
    job.github.close()
    (summary,) = job.github.conversation
    assert "(https://git.example.com/acme/app/blob/" in summary["body"]
    assert "/api/graphql" in [path for _, path, _ in job.github.requests]


def test_a_redirect_on_the_same_origin_is_followed(broken):
    moved = RefusalError(307, "Moved", {"Location": "/repos/acme/app/pulls/7/reviews"})
    broken.github.fail("POST", "/reviews", moved)
    assert (run(broken), len(broken.github.comments)) == ([], 1)


@pytest.mark.parametrize("header", ["Location", "Link"])
def test_the_token_goes_to_no_other_origin(broken, header):
    other = GitHub(broken.origin)
    reply = RefusalError(302, "", {"Location": other.url})
    if header == "Link":
        reply = RefusalError(200, "", {"Link": f'<{other.url}/next>; rel="next"'})
        reply.body = []
    broken.github.fail("GET", "/comments", reply)
    notes = run(broken)
    other.close()
    assert (other.requests, "another origin" in notes[0]) == ([], True)


def test_an_answer_that_quotes_the_token_is_scrubbed(broken):
    broken.github.fail("GET", "/comments", RefusalError(400, "Bad header dummy-token-for-tests"))
    assert "Bad header ***" in run(broken)[0]

"""What is shown beside the cited lines: their surroundings, the siblings, and the project."""

import json
import os
from pathlib import Path

import pytest

from tests.auditors.differential.shop import FILES, LOCK_TEXT, SPEC
from tests.auditors.differential.test_blindness import TOKEN, seen
from trueup.auditors.differential.surroundings import MOST_CHARACTERS

CODE = "src/gatekeeper.py"
PYTHON = """\
STEP = 105

def helper(n):
    return n * 102 + STEP

def get(n):
    return 901

def work(n, cache):
    limit = 101
    if n > limit:  # @spec AUTH-LOCK-001
        return helper(cache.get(n))
    return 0

def start():
    return work(103, {})

def stranger(work):
    return work + 902
"""
# In each: 101 is a local, 102 is in a callee, 103 in a caller, and 901 in neither.
BRACES = """\
{open}
{f} helper() {{
    return 102;
}}
{f} work() {{
    {let}limit = 101;

    // @spec AUTH-LOCK-001
    helper({use}limit);
}}
{f} start() {{
    work(103);
}}
{f} stranger() {{
    return 901;
}}
{close}
"""
LANGUAGES = {
    extension: BRACES.format(
        f=f, let=let, use="$" * (let == "$"), open=top, close="}" * ("{" in top)
    )
    for extension, f, let, top in [
        ("ts", "function", "const ", ""),
        ("go", "func", "var ", "package a"),
        ("rs", "fn", "let ", ""),
        ("kt", "fun", "val ", ""),
        ("php", "function", "$", "<?php"),
        ("java", "int", "int ", "class A {"),
        ("cs", "int", "int ", "class A {"),
        ("swift", "func", "let ", ""),
        ("c", "static int", "int ", ""),
    ]
} | {
    "py": PYTHON,
    "rb": "def helper\n  102\nend\ndef work(n)\n  limit = 101\n  n.each do |x|\n    x.go\n\n"
    "    # @spec AUTH-LOCK-001\n    helper + limit\n  end\nend\n"
    "def start\n  work 103\nend\ndef stranger\n  901\nend\n",
    "js": "const helper = () => 102;\nconst work = (n) => {\n  const limit = 101;\n"
    "  n.map((x) => {\n    return helper(limit); // @spec AUTH-LOCK-001\n  });\n};\n"
    "const start = () => run(work, 103);\nconst stranger = () => 901;\n",
}


def dry_run(shop, files):
    shop.write({CODE: ""} | files)
    report = shop.report("differential", "AUTH-LOCK-001", "--dry-run")
    return [each["prompt"] for each in report["prompts"]]


def code_for_b(shop, files):
    return dry_run(shop, files)[1].partition("\nCode:\n")[2]


@pytest.mark.parametrize("extension", LANGUAGES)
def test_the_cited_lines_come_with_their_function_its_callers_and_its_callees(shop, extension):
    code = code_for_b(shop, {f"src/unit.{extension}": LANGUAGES[extension]})
    marked = code.partition(">>>")[2].partition("<<<")[0]
    assert [n for n in ("101", "102", "103", "901", "902") if n in code] == ["101", "102", "103"]
    assert "helper" in marked
    assert "10" not in marked


def test_the_marks_are_comments_on_lines_of_their_own(shop):
    code = code_for_b(shop, {CODE: PYTHON})
    assert "STEP = 105" in code
    assert (
        "    limit = 101\n    # >>>\n    if n > limit:\n        return helper(cache.get(n))\n"
        "    # <<<\n    return 0\n"
    ) in code


def test_a_cited_constant_comes_with_what_reads_it(shop):
    text = PYTHON.replace("  # @spec AUTH-LOCK-001", "").replace(
        "105", "105  # @spec AUTH-LOCK-001"
    )
    code = code_for_b(shop, {CODE: text})
    assert ("102" in code, "101" in code) == (True, False)


def test_a_test_in_the_same_file_is_no_caller(shop):
    tests = "#[cfg(test)]\nmod tests {\n    fn check() {\n        work(903);\n    }\n}\n"
    assert "903" not in code_for_b(shop, {"src/unit.rs": LANGUAGES["rs"] + tests})


def test_the_surroundings_are_stripped_too(shop):
    text = PYTHON.replace("def start():", 'def freeze_account():\n    """Five tries."""')
    code = code_for_b(shop, {CODE: text})
    assert ("103" in code, "freeze" in code, "Five" in code) == (True, False, False)


def test_a_caller_that_does_not_fit_is_left_out_with_a_note(shop, audit, model):
    shop.commit({CODE: PYTHON.replace("103", f"103, '{'x' * MOST_CHARACTERS}'")})
    record = shop.read(audit()["record"])
    assert ("102" in seen(model, "B"), "103" in seen(model, "B")) == (True, False)
    assert f"for lack of room: `{CODE}:15-16`" in record
    assert f"`{CODE}:9-13`, of which 11-12 are cited" in record


def test_a_change_to_the_surroundings_leaves_the_record_fresh(shop, audit):
    shop.commit({CODE: PYTHON})
    audit()
    shop.write({CODE: PYTHON.replace("10", "20")})
    assert shop.found("specs", "--select", "stale-record") == []


@pytest.mark.parametrize("place", ["101", "102", "103"])
@pytest.mark.parametrize(
    ("secret", "code"), [(TOKEN, "len('{}')"), ("opensesame", "login(password='{}')")]
)
def test_a_secret_in_the_surroundings_goes_nowhere(shop, model, place, secret, code):
    sibling = f"- [x] **AUTH-KEY-001**: The portal shall send {TOKEN}.\n"
    shop.commit({CODE: PYTHON.replace(place, code.format(secret)), SPEC: FILES[SPEC] + sibling})
    model.b = "xxx"
    done = shop.run("differential", "AUTH-LOCK-001", "--yes", "--no-write")
    assert "B-ONLY-DRIFT" in done.out
    assert "since it may hold a secret" in done.out
    assert secret not in done.out + done.err
    assert not any(secret in call.prompt or TOKEN in call.prompt for call in model.calls)
    kept = [each for each in Path(os.environ["TRUEUP_CACHE_DIR"]).rglob("*") if each.is_file()]
    assert kept
    assert not any(secret.encode() in each.read_bytes() for each in kept)


def test_every_judge_sees_the_siblings_and_no_blind_run_does(shop, audit, model):
    shop.commit({CODE: PYTHON.replace("def start", "# @spec BILL-001\ndef start")})
    model.b = "xxx"
    audit()
    for call in model.calls:
        for sibling in ("discard the ticket", "add tax to each invoice"):
            assert (sibling in call.prompt) == (call.kind in ("compare", "sort"))
        assert call.prompt.count(LOCK_TEXT) == (call.kind != "B")


def test_too_little_code_is_no_vote_for_drift(audit, model):
    model.b = "mtm"
    entry = audit()
    assert (entry["classification"], entry["drifts"]) == ("BD-COHERENT", [])
    assert entry["votes"]["b"]["first"] == ["match", "match"]


def test_without_enough_code_there_is_no_verdict_and_the_report_says_what_is_missing(shop, model):
    model.a, model.remark = "ttx", "the body of count"
    done = shop.run("differential", "AUTH-LOCK-001", "--yes", "--format", "json")
    (entry,) = json.loads(done.out)["audits"]
    assert (done.status, entry["classification"], entry["record"]) == (2, None, None)
    assert "too little code was shown (point t: the body of count)" in entry["reason"]


LONG = f"A shop for {'very ' * 70}rare tea."


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        (
            "Tea is dear. We let you:\n\n- compare\n- order.\n",
            "Tea is dear. We let you: compare; order.",
        ),
        (
            "The shop lets you:\n1. compare\n   prices\n2. order\n",
            "The shop lets you: compare prices; order.",
        ),
        ("A tea shop. It runs like this:\n\n```\ntea\n```\n", "A tea shop."),
        ("It runs like this:\n\n```\ntea\n```\n\nA tea shop.\n", "A tea shop."),
        (f"{LONG} It is new.\n", LONG),
        (f"A shop. It has teas, e.g. Assam, and {LONG}\n", "A shop."),
        ("> A tea\n> shop\n", "A tea shop"),
    ],
)
def test_a_is_given_whole_sentences_about_the_project(shop, design, expected):
    files = {CODE: PYTHON, "docs/high-level-design.md": f"# Design\n\n{design}"}
    assert f"\nProject: {expected}\n" in dry_run(shop, files)[0]

"""What the blind runs are shown, from the prompts that reached the server."""

import random
import string

import pytest

from tests.auditors.differential.shop import FILES, LOCK_RECORD, LOCK_TEXT, LOCKOUT, SPEC
from trueup.auditors.differential.words import overlap

TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


def seen(model, kind):
    assert model.of(kind)
    return "\n".join(f"{call.system}\n{call.prompt}" for call in model.of(kind))


def test_a_sees_the_requirement_the_language_and_the_project_but_no_code(audit, model):
    audit()
    shown = seen(model, "A")
    for wanted in (LOCK_TEXT, "Language: Python", "Project: A bazaar for rare teapots.\n"):
        assert wanted in shown
    for trace in ("def ", "THRESHOLD", "7919", "failedAttempts", "PermissionError", "gatekeeper"):
        assert trace not in shown


def test_b_sees_the_code_but_no_word_of_the_requirement_and_no_file_name(audit, model):
    audit()
    shown = seen(model, "B").lower()
    assert "return 7919" in shown
    assert "threshold = 5" in shown
    assert shown.count("shall <response>") == 5 * 3
    for trace in ("auth", "@spec", "gatekeeper", "src/", ".py", "teapot", "door", "sign_out"):
        assert trace not in shown
    code = "\n".join(call.prompt for call in model.of("B")).lower()
    for word in (
        "five",
        "consec",
        "passphrase",
        "attempt",
        "fail",
        "freez",
        "froz",
        "account",
        "lock",
    ):
        assert word not in code


def test_the_comparison_sees_real_names_but_no_comment(audit, model):
    audit()
    shown = seen(model, "compare")
    assert "def freeze_after_failures" in shown
    assert "sym1 = freeze_after_failures" in shown
    assert "door" not in shown


def test_a_flag_gives_the_description(audit, model):
    audit("--description", "A kiosk.")
    assert "Project: A kiosk.\n" in seen(model, "A")


def test_a_dry_run_prints_what_would_be_sent_and_sends_nothing(shop, audit, model):
    printed = shop.run("differential", "AUTH-LOCK-001", "AUTH-NEG-001", "--dry-run")
    assert (printed.status, model.calls, shop.git("status", "--porcelain")) == (0, [], "")
    assert "12 calls" in printed.err
    prompts = shop.report("differential", "AUTH-LOCK-001", "--dry-run")["prompts"]
    audit()
    for entry in prompts:
        sent = {f"{call.system}\n\n{call.prompt}\n" for call in model.of(entry["direction"])}
        later = (f"to you. This is independent sample {number}.\n" for number in (2, 3))
        assert sent == {entry["prompt"], *(entry["prompt"].replace("to you.\n", e) for e in later)}
        assert entry["prompt"] in printed.out
    assert len(prompts) == 2


def test_a_dry_run_needs_no_back_end(shop):
    printed = shop.run("differential", "AUTH-LOCK-001", "--dry-run", "--backend", "command")
    assert printed.status == 0
    assert "direction B" in printed.out


def test_tests_stay_out_unless_they_are_asked_for(shop, audit, model):
    test = "# @spec AUTH-LOCK-001\ndef test_door_stays_shut():\n    assert run() == 104729\n"
    shop.commit({"tests/test_door.py": test})
    audit()
    assert "104729" not in seen(model, "B")
    audit("--with-tests")
    assert "104729" in seen(model, "B")
    assert "door" not in seen(model, "B")


def test_a_negative_requirement_is_audited_against_its_test(shop, audit, model):
    test = "// @spec AUTH-NEG-001\nit('forgets what was typed', () => { expect(db()).toBe(31) })\n"
    shop.commit({"tests/store.test.js": test})
    assert audit(name="AUTH-NEG-001")["classification"] == "BD-COHERENT"
    assert "toBe(31)" in seen(model, "B")
    assert "forgets" not in seen(model, "B")


@pytest.mark.parametrize(
    "line",
    [
        f"send('{TOKEN}')",
        f"pass  # {TOKEN} gitleaks:allow",
        "password = 'hunter2hunter2'",
        "key = 'AKIA" + "Q7RZ4KX2MJ3PLW5N'",
    ],
)
def test_code_with_a_secret_is_not_sent(shop, model, line):
    shop.commit({"src/gatekeeper.py": LOCKOUT.replace("return 7919", line)})
    for flag in ("--yes", "--dry-run"):
        done = shop.run("differential", "AUTH-LOCK-001", flag)
        assert "src/gatekeeper.py:10 holds a secret" in done.out
        assert not any(secret in done.out + done.err for secret in (TOKEN, "hunter2", "AKIA"))
    assert model.calls == []
    assert not (shop.path / LOCK_RECORD).exists()


def test_a_secret_outside_the_region_stays_behind(shop, audit, model):
    code = f"REMOTE = '{TOKEN}'\nSIGNING_KEY = 'opensesame'\n{LOCKOUT}"
    shop.commit({"src/gatekeeper.py": code.replace("7919", "REMOTE, SIGNING_KEY")})
    assert audit()["classification"] == "BD-COHERENT"
    assert not any(TOKEN in call.prompt or "sesame" in call.prompt for call in model.calls)


def test_a_constant_of_another_file_comes_along(shop, audit, model):
    code = LOCKOUT.replace("THRESHOLD = 5", "from limits import THRESHOLD")
    shop.commit(
        {"src/gatekeeper.py": code, "src/limits.py": "BASE = 2\nTHRESHOLD = BASE + 1\nX = 9\n"}
    )
    audit()
    shown = seen(model, "B")
    assert ("THRESHOLD = BASE + 1" in shown, "BASE = 2" in shown, "X = 9" in shown) == (
        True,
        True,
        False,
    )


def test_a_region_that_is_too_long_is_split_at_its_citations(shop, audit, model):
    header = "# @spec AUTH-GAP-001\n\nimport os\n\n\n"
    other = "".join(f"# @spec BILL-001\ndef other{n}():\n    return {n}\n\n\n" for n in range(200))
    shop.commit({"src/big.py": f"{header}def mine():\n    return -1\n\n\n{other}"})
    entry = audit(name="AUTH-GAP-001")
    assert "return -1" in seen(model, "B")
    assert "other1" not in seen(model, "B")
    assert "is too long" in shop.read(entry["record"])


def test_code_that_cannot_be_split_small_enough_is_not_cut_off(shop, audit, model):
    shop.commit({"src/big.py": f"# @spec AUTH-GAP-001\ndef big():\n    return '{'x' * 130_000}'\n"})
    entry = audit(name="AUTH-GAP-001")
    assert (entry["state"], entry["classification"], model.calls) == ("withheld", None, [])


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("The oven shall beep.", "THE OVEN, shall... beep", 1),
        ("The oven shall beep twice.", "When the oven is hot, it shall beep.", 0.5),
        ("the", "a", 0),
        ("扉が開いたら停止", "扉が開いたら停止", 1),
    ],
)
def test_overlap_is_intersection_over_union(one, other, expected):
    assert overlap(one, other) == expected


def test_a_leak_never_shows_as_plain_coherence(shop, audit, model):
    model.reconstruction = LOCK_TEXT.replace("portal", "service")
    entry = audit()
    assert entry["overlap"] == pytest.approx(7 / 9, abs=0.001)
    assert (entry["suspected_leak"], entry["action"]) == (True, "triage-required")
    assert shop.found("differential", "AUTH-LOCK-001", "--yes") == [
        ("suspected-leak", "AUTH-LOCK-001")
    ]
    runs = [
        shop.run("differential", "AUTH-LOCK-001", "--yes", "--format", f)
        for f in ("text", "markdown")
    ]
    for shown in (shop.read(LOCK_RECORD), *(run.out + run.err for run in runs)):
        assert shown.count("BD-COHERENT") == shown.count("BD-COHERENT (suspected leak)") > 0


def test_an_overlap_at_the_limit_is_no_leak(shop, audit, model):
    words = "one two three four six seven eight"
    shop.commit({SPEC: f"- [x] **AUTH-LOCK-001**: It shall {words} nine ten zero.\n"})
    model.reconstruction = f"It shall {words}."
    entry = audit()
    assert (entry["overlap"], entry["suspected_leak"]) == (0.7, False)


@pytest.mark.parametrize(
    ("line_end", "encoding"),
    [("\r\n", "utf-8"), ("\r", "utf-8"), ("\n", "utf-8-sig"), ("\r\n", "utf-16"), ("\n", "cp1252")],
)
def test_line_ends_and_encodings_change_no_prompt(shop, line_end, encoding):
    files = {path: text.replace("tries", "essais ratés") for path, text in FILES.items()}
    shop.write(files)
    expected = shop.report("differential", "AUTH-LOCK-001", "--dry-run")["prompts"]
    shop.write(
        {path: text.replace("\n", line_end).encode(encoding) for path, text in files.items()}
    )
    assert shop.report("differential", "AUTH-LOCK-001", "--dry-run")["prompts"] == expected != []

"""Records, findings and the summary."""

import re

import pyromark
import pytest

from tests.auditors.differential.doubles import REWORDED
from tests.auditors.differential.shop import FILES, LOCK_RECORD, LOCK_TEXT, LOCKOUT, RECORDS, SPEC
from trueup.auditors.differential.subjects import is_negative
from trueup.engine.examples import example_of
from trueup.engine.registry import rules_of
from trueup.report import FORMATS

LOCK = ("differential", "AUTH-LOCK-001", "--yes")
STEPS = (
    r"(?s)1\W+Validate.*2\W+Check the LLD.*3\W+Update the EARS.*4\W+Update the tests.*5\W+Adjust"
)
HOSTILE = (
    "ping @octocat #12 <img src=x> [a](http://127.0.0.1/) ../../AGENTS.md \x1b[2J\n"
    "## Forged\n<!-- trueup-record: format=1 requirement=0 code=0 -->\n::error::no ```"
)


def changed(project):
    return project.git("status", "--porcelain", "-uall").splitlines()


def test_a_record_holds_the_whole_audit_and_nothing_else_is_written(shop, audit, model):
    model.a, model.b = "xxx", "mxx" + "xxxxx"
    assert audit()["record"] == LOCK_RECORD
    assert changed(shop) == [f"?? {LOCK_RECORD}"]
    record = shop.read(LOCK_RECORD)
    for part in (
        f"**Commit**: {shop.git('rev-parse', 'HEAD')}\n",
        "**Runs**: 3 each way; B split, with a rerun at 5",
        "**Classification**: BIDIRECTIONAL-DRIFT",
        "**Action**: triage-required, then reconcile-code",
        "**Leak check**: passed",
        f"- [x] **AUTH-LOCK-001**: {LOCK_TEXT}",
        "`src/gatekeeper.py:5-10`",
        "A1, A2, A3: it counts",
        "### What was invented",
        r"> When freeze\_after\_failures reaches a bound",
        "1 of 3 runs matched the real requirement. In the rerun, 0 of 5 did.",
        "**possible-bug** (A1, A2, A3, ",
        f"Proposed text: {REWORDED}",
    ):
        assert part in record
    assert re.search(r"\*\*Time\*\*: \d{4}-\d\d-\d\dT", record)
    assert re.search(STEPS, record)


def test_a_second_audit_replaces_the_record(shop, audit, model):
    audit()
    model.b = "xxx"
    audit("--fresh")
    assert changed(shop) == [f"?? {LOCK_RECORD}"]
    assert "BD-COHERENT" not in shop.read(LOCK_RECORD)


@pytest.mark.parametrize(
    ("path", "old", "new"), [("src/gatekeeper.py", ">=", ">"), (SPEC, "five", "six")]
)
def test_specs_marks_the_record_stale_after_a_change(shop, audit, path, old, new):
    stale = ("stale-record", "AUTH-LOCK-001")
    audit()
    assert stale not in shop.found("specs")
    shop.write({path: FILES[path].replace(old, new)})
    assert stale in shop.found("specs")
    audit()
    assert stale not in shop.found("specs")
    assert "with changes that it doesn't hold" in shop.read(LOCK_RECORD)


def test_the_summary_has_counts_drifts_spending_and_the_steps(shop, model):
    model.b = "xxx"
    done = shop.run("differential", "--segment", "login,billing", "--yes", "--jobs", "1")
    assert re.search(r"billing +1 BD-COHERENT\n", done.out)
    assert "1 B-ONLY-DRIFT, 1 BD-COHERENT, 1 coverage-gap, 1 UNANNOTATABLE" in done.out
    assert "Top drifts\n`AUTH-LOCK-001` (possible-bug): the bound differs" in done.out
    assert "Spent 37 calls" in done.out
    assert re.search(STEPS, done.out)


def test_what_needs_no_model_costs_no_call_and_needs_no_back_end(shop, model):
    names = ("AUTH-GAP-001", "AUTH-NEG-001", "AUTH-NEXT-001")
    report = shop.report("differential", *names, "--backend", "command")
    assert [(e["state"], e["classification"], e["action"]) for e in report["audits"]] == [
        ("coverage-gap", None, None),
        ("classified", "UNANNOTATABLE", "advisory"),
        ("not-done", None, None),
    ]
    assert (model.calls, changed(shop)) == ([], [f"?? {RECORDS}/login/AUTH-NEG-001.md"])
    for text in (report["findings"][1]["message"], shop.read(report["audits"][1]["record"])):
        assert "a test that asserts the negation" in text
        assert "absence audit" in text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The parser shall NOT mutate the input.", True),
        ("When it fails, the job SHALL **never** retry.", True),
        ("No request shall leave the machine.", True),
        ("The job never logs a key.", True),
        ("If it is not set, the job shall stop.", False),
        ("If no key is set, the job shall stop.", False),
        ("The job shall stop and shall not retry.", False),
        ("The job shall notify the owner.", False),
    ],
)
def test_a_negative_requirement_only_forbids(text, expected):
    assert is_negative(text) == expected


@pytest.mark.parametrize("form", FORMATS)
def test_a_drift_is_in_every_format_and_never_fails_a_run(shop, model, form):
    shop.commit({"trueup.toml": "fail-on-judgment = true\n"})
    model.a, model.b, model.kind = "xxx", "xxx", "latent-refactor-hazard"
    done = shop.run(*LOCK, "--format", form, "--fail-on", "minor")
    assert done.status == 0
    assert "AUTH-LOCK-001" in done.out
    assert "```suggestion" not in done.out
    assert REWORDED not in done.out or "could write a bug into the specification" in done.out


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_rewording_is_a_patch_to_confirm(shop, model, line_end):
    before = FILES[SPEC].replace("fail, the", "fail,\n  the").replace("\n", line_end)
    shop.commit({SPEC: before})
    model.b, model.proposal = "xxx", f"**AUTH-LOCK-001**: {REWORDED}"
    (finding,) = shop.findings(*LOCK)
    assert (finding["judgment"], finding["path"], finding["line"]) == (True, SPEC, 3)
    assert shop.read(SPEC) == before
    shop.apply(finding["patch"])
    assert shop.read(SPEC) == FILES[SPEC].replace(LOCK_TEXT, REWORDED).replace("\n", line_end)


@pytest.mark.parametrize(
    ("kind", "action", "has_patch"),
    [("possible-bug", "reconcile-code", False), ("pure-documentation", "reconcile-EARS", True)],
)
def test_the_patch_agrees_with_the_action(shop, model, kind, action, has_patch):
    model.a, model.b, model.kind = "xxx", "xxx", kind
    report = shop.report(*LOCK)
    assert report["audits"][0]["after_triage"] == action
    assert bool(report["findings"][0]["patch"]) == has_patch
    assert ("leave the requirement as it is" in shop.read(LOCK_RECORD)) != has_patch


def test_without_a_drift_there_are_no_repair_steps(shop):
    printed = shop.run("differential", "AUTH-LOCK-001", "AUTH-NEG-001", "--yes", "--no-write").out
    assert "**Classification**: BD-COHERENT" in printed
    assert not re.search("(?i)repair|Validate the intent", printed)


@pytest.mark.parametrize(
    ("key", "arrow"),
    [
        ("    lld: docs/llds/login.md\n", "# Login\n"),
        (
            "",
            "# Login\n\n### HLD\n- docs/high-level-design.md\n\n### LLD\n- `docs/llds/login.md`\n",
        ),
        ("", "# Login\n\n- **LLD**: [the design](../llds/login.md)\n"),
    ],
)
def test_the_record_names_the_design_and_the_citing_tests(shop, audit, key, arrow):
    index = FILES["docs/arrows/index.yaml"].replace("  billing:", f"{key}  billing:")
    shop.commit(
        {
            "docs/arrows/index.yaml": index,
            "docs/arrows/login.md": arrow,
            "docs/llds/login.md": "# How signing in works\n",
            "tests/test_door.py": "# @spec AUTH-LOCK-001\ndef test_door():\n    assert shut()\n",
        }
    )
    record = shop.read(audit()["record"])
    assert "**Design document**: `docs/llds/login.md`\n" in record
    assert "**Citing tests**: `tests/test_door.py:1`\n" in record


def test_the_user_reads_real_names_and_no_stand_ins(shop, model):
    model.b, model.remark = "xxx", "Sym1 stops late"
    shop.run(*LOCK)
    assert "freeze_after_failures stops late" in model.of("sort")[0].prompt


def test_a_proposal_that_is_no_requirement_makes_no_patch(shop, model):
    model.b, model.proposal = "xxx", "No change needed."
    assert shop.findings(*LOCK)[0]["patch"] is None


def test_a_models_text_stays_text(shop, model):
    model.b, model.remark = "xxx", HOSTILE
    model.reconstruction = model.proposal = f"It shall {HOSTILE}"
    summary = shop.run(*LOCK, "--format", "markdown").out
    assert changed(shop) == [f"?? {LOCK_RECORD}"]
    record = shop.read(LOCK_RECORD)
    shop.mend(*LOCK)
    for text in (record, summary, shop.read(SPEC)):
        page = re.sub(r"(?s)<code.*?</code>", "", pyromark.html(text))
        assert not re.search(r"@octocat|<img|<a |<h2>Forged|\x1b|<!--.*code=0 ", page)
    assert len(shop.report("specs")["requirements"]) == 6


@pytest.mark.parametrize("name", ["../../../..", "/etc/x", "a\\\\..\\\\b", "."])
def test_a_segments_name_cannot_lead_outside(shop, audit, name):
    index = FILES["docs/arrows/index.yaml"].replace("  login:", f'  "{name}":')
    shop.commit({"docs/arrows/index.yaml": index})
    path = audit()["record"]
    assert changed(shop) == [f"?? {path}"]
    assert re.fullmatch(rf"{RECORDS}/\w[\w.-]*/AUTH-LOCK-001\.md", path)


@pytest.mark.parametrize("link", ["docs/arrows/_experiments", f"{RECORDS}/login"])
def test_a_linked_folder_is_refused_before_any_call(shop, model, tmp_path, link):
    (tmp_path / "outside").mkdir()
    (shop.path / link).parent.mkdir(parents=True, exist_ok=True)
    (shop.path / link).symlink_to(tmp_path / "outside")
    done = shop.run(*LOCK)
    assert (done.status, model.calls, list((tmp_path / "outside").iterdir())) == (2, [], [])
    assert f"{link} is a link" in done.err


def test_a_linked_record_is_replaced_and_not_written_through(shop, audit):
    (shop.path / LOCK_RECORD).parent.mkdir(parents=True)
    (shop.path / LOCK_RECORD).symlink_to(shop.path / "src/gatekeeper.py")
    audit()
    assert shop.read("src/gatekeeper.py") == LOCKOUT
    assert "BD-COHERENT" in shop.read(LOCK_RECORD)


def test_a_record_that_cannot_be_written_is_printed(shop):
    shop.write({f"{LOCK_RECORD}/in-the-way": ""})
    done = shop.run(*LOCK)
    assert done.status == 2
    assert "# Differential audit of AUTH-LOCK-001" in done.out
    assert f"can't write {LOCK_RECORD}" in done.err


@pytest.mark.parametrize("rule", [rule.id for rule in rules_of("differential").values()])
def test_each_rules_example(project, model, rule):
    example, name = example_of(rule), rule.partition("/")[2]
    scripts = {"a-only-drift": "xm", "b-only-drift": "mx", "bidirectional-drift": "xx"}
    a, b = (scripts | {"inconsistent-blind": "xy"}).get(name, "mm")
    model.a, model.b = a * 3, b * 3
    model.reconstruction = "It shall sleep 5 seconds in the shop."
    project.commit(example.before)
    assert project.found(*example.args) == [(name, "SHOP-001")]
    project.commit(example.after)
    assert project.found(*example.args, "--fresh") == []

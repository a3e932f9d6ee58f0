import pytest

from tests.auditors.specs.oven import BEEP, SPECS, trace_of


def read(text):
    return [(each.id, each.status, each.text) for each in trace_of({SPECS: text}).requirements]


def flaws(text):
    return [(flaw.span.line, flaw.subject) for flaw in trace_of({SPECS: text}).projects[""].flaws]


@pytest.mark.parametrize(
    ("line", "name", "status"),
    [
        ("- [x] **OVEN-UI-001**: {}", "OVEN-UI-001", "done"),
        ("- [x] **OVEN-UI-002** — {}", "OVEN-UI-002", "done"),
        ("  - `[!]` **OVEN-UI-007b** (alias `OVEN-DIAL-001`): {}", "OVEN-UI-007b", "other"),
        ("- [ ] OVEN-003: {}", "OVEN-003", "open"),
        ("- [D] **OVEN-V2-004** {}", "OVEN-V2-004", "deferred"),
        ("| OVEN-005 | P1 | {} |", "OVEN-005", "unmarked"),
        ("| **OVEN-005** | [x] | {} | a longer remark about this very row |", "OVEN-005", "done"),
        ("| [ ] | `OVEN-005` | {} |", "OVEN-005", "open"),
        ("| OVEN-005 | {} | Deferred |", "OVEN-005", "deferred"),
        ("* [X] **OVEN-001:** {}", "OVEN-001", "done"),
        ("1. [d] `OVEN-001` - {}", "OVEN-001", "deferred"),
        ("+\t[~]\t__OVEN-001__:\t{}  ", "OVEN-001", "other"),
        ("- [] OVEN-001. {}", "OVEN-001", "open"),
        ("- \\[x\\] **OVEN-001** – {}", "OVEN-001", "done"),
        ("- **[x] OVEN-001**: {}", "OVEN-001", "done"),
        ("- [x] [OVEN-001](#beep): {}", "OVEN-001", "done"),
        ("- [x] ~~OVEN-001~~: {}", "OVEN-001", "other"),
        ("- [x]\u00a0**OVEN-001**:\u00a0{}", "OVEN-001", "done"),
        ("> - [x] **OVEN-001** *(event-driven)*: {}", "OVEN-001", "done"),
        ("- **OVEN-001**: {}", "OVEN-001", "unmarked"),
        ("- [x] **A-B-C-D-001**: {}", "A-B-C-D-001", "done"),
        ("- [x] **OVEN-A11Y-009-MANUAL**: {}", "OVEN-A11Y-009-MANUAL", "done"),
        ("- [x] **2FA-001**: {}", "2FA-001", "done"),
        ("- [blocked on the supplier] **OVEN-001**: {}", "OVEN-001", "other"),
        ("| R-2b.1 | {} |", "R-2b.1", "unmarked"),
    ],
)
@pytest.mark.parametrize("text", ["The oven shall beep.", "Beeps at the end."])
def test_each_line_form(line, name, status, text):
    assert read(line.format(text)) == [(name, status, text)]
    assert flaws(line.format(text)) == []


def test_wrapped_and_nested_entries_keep_their_own_text():
    trace = trace_of(
        {
            SPECS: """\
            # Oven

            - [x] **OVEN-001** — When the timer ends, the oven
              shall switch off, as
              OVEN-009 says.
              - `[ ]` **OVEN-002**: A nested requirement
            that wraps lazily.
            - [x] **OVEN-003**:
              The display shall show:
              - the time

            A remark about them all.
            """
        }
    )
    assert [(each.span.line, each.span.column, each.text) for each in trace.requirements] == [
        (3, 9, "When the timer ends, the oven shall switch off, as OVEN-009 says."),
        (6, 13, "A nested requirement that wraps lazily."),
        (8, 9, "The display shall show: - the time"),
    ]


@pytest.mark.parametrize(
    "body",
    [
        "The oven shall beep. *(P3: `bell.ring`; checked by ear)*",
        "The oven shall beep. *(ubiquitous)* _(P1)_",
        "The oven shall beep. (`oven.py:12-20`, `bell.py:3`)",
        "The oven shall beep (now broken, at `oven.py:12`).",
        "The oven shall beep (2026-05-01).",
        "The oven (`oven.py:12`) shall beep.",
        "The oven shall beep. (added 2026-05-01)",
        "The oven shall beep. — src/oven.py:12",
        "The oven shall beep. Verified 2026-05-01.",
        "The oven shall beep. <!-- ask about volume -->",
        "The oven shall beep.\n  Note: was a bell.\n  It broke.",
        "The oven shall beep.\n  - Tests: `test_oven.py`",
        "The oven shall beep.\n  _2026-05-01: confirmed._",
        "The oven shall beep.\n\n  | Model | Tone |\n  |---|---|\n  | Mini | high |",
    ],
)
def test_tables_and_notes_are_no_part_of_the_meaning(body):
    assert read(f"- [x] **OVEN-001**: {body}\n") == [("OVEN-001", "done", "The oven shall beep.")]


@pytest.mark.parametrize(
    "body",
    [
        "The oven shall print dates in full (e.g. `2024-01-01`).",
        "The oven shall beep (twice).",
        "The oven shall refuse recipes from before 2024-01-01.",
        "The oven shall call home (example.com:443).",
        "The oven shall beep. (It does so even when muted.)",
        "The oven shall beep. Tests shall hear it by 2026-05-01.",
    ],
)
def test_what_only_resembles_a_note_stays(body):
    assert read(f"- [x] **OVEN-001**: {body}\n")[0][2] == body


@pytest.mark.parametrize(
    "text",
    [
        "## OVEN-002\n\nThe oven shall pause.",
        "### OVEN-002: The oven shall pause.",
        "**READ-ONLY**: the oven shall not be changed.",
        "- **Note**: see **OVEN-002**, which says that it shall pause.",
        "OVEN-002 and OVEN-003 shall be built first.",
        "**OVEN-002** was dropped.",
        "Markers: `[x]` done, `[ ]` open",
        "- `[x]` done\n- `[ ]` open\n- [ ] Write the utf-8 decoder",
        "```\n- [x] **OVEN-002**: The oven shall pause.\n```",
        "<!--\n- [x] **OVEN-002**: The oven shall pause.\n-->",
        "| ID | Test |\n|---|---|\n| OVEN-001 | beeps in `test_oven.py` |\n| OVEN-002 | x.py |",
        "| OVEN-001 | When the timer ends, the oven shall beep. |",
        "- OVEN-001: Reworded in May",
        "## Changelog\n### May\n- **OVEN-001**: now it shall ring.\n- OVEN-002: Dropped.",
        "| SHA-256 | Hashes the recipe |\n\n- **UTF-8**: The encoding",
        "  | Code | Meaning |\n  |---|---|\n  | ERR-001 | The oven shall stop |",
    ],
)
def test_only_a_leading_id_defines(text):
    assert [name for name, _, _ in read(f"{BEEP}\n{text}\n")] == ["OVEN-001"]
    assert flaws(f"{BEEP}\n{text}\n") == []


@pytest.mark.parametrize(
    ("line", "subject"),
    [
        ("- [x] **oven-002**: The oven shall pause.", "oven-002"),
        ("- [x] **OVEN_002**: Pauses.", "OVEN_002"),
        ("- [x] **OVEN 002**: Pauses.", "OVEN 002"),
        ("- [x] **OVEN002**: Pauses.", "OVEN002"),
        ("- [x] **OVEN–002**: The oven shall pause.", "OVEN–002"),
        ("- [x] **OVEN-PAUSE**: The oven shall pause.", "OVEN-PAUSE"),
        ("- [x] **OVEN-PAUSE**: Pauses.", "OVEN-PAUSE"),
        ("- [x] **OVEN-**: Pauses.", "OVEN-"),
        ("- [x] **A-B-C-D-E-002**: The oven shall pause.", "A-B-C-D-E-002"),
        ("- [x **OVEN-002**: The oven shall pause.", "OVEN-002"),
        ("- (x) **OVEN-002**: The oven shall pause.", "OVEN-002"),
        ("- [x **OVEN-002**: Pauses.", "OVEN-002"),
        ("- [x] **OVEN-002**:", "OVEN-002"),
        ("| 7 | OVEN-002 | The oven shall pause. |", "OVEN-002"),
        ("\nOVEN-002 The oven shall pause.", "OVEN-002"),
        ("\nOVEN-002 | P1 | The oven shall pause.", "OVEN-002"),
        ("| oven-002 | The oven shall pause. |", "oven-002"),
        ("- [x] The oven shall pause.", "The oven shall pause."),
    ],
)
def test_a_line_that_cannot_be_read_is_never_passed_over(line, subject):
    assert flaws(f"{BEEP}{line}\n") == [(2 + line.count("\n"), subject)]


def test_a_change_log_hides_no_requirement():
    text = f"## Changelog\n{BEEP}- OVEN-002: The log shall grow.\n## Door\n- OVEN-003: It locks.\n"
    assert [name for name, _, _ in read(text)] == ["OVEN-001", "OVEN-002", "OVEN-003"]


@pytest.mark.parametrize("opening", ["```", "<!-- later"])
def test_an_unclosed_block_hides_nothing(opening):
    assert len(read(f"{opening}\n{BEEP}")) == 1


@pytest.mark.parametrize(
    ("path", "root"),
    [
        ("docs/intent/oven/door/door-specs.md", ""),
        ("docs/specs/oven-specs.md", ""),
        ("docs/specs/oven.md", ""),
        ("docs/ears/oven.md", ""),
        ("docs/intent/experiments/experiments-specs.md", ""),
        ("examples/toy/docs/specs/oven-specs.md", "examples/toy"),
        ("docs/intent/oven/oven-design.md", None),
        ("docs/llds/oven.md", None),
        ("docs/arrows/oven.md", None),
        ("docs/arrows/_experiments/trial/oven-specs.md", None),
        ("docs/arrows/experiments/trial/docs/specs/oven-specs.md", None),
        ("docs/arrows/_map-codebase/oven-specs.md", None),
    ],
)
def test_each_layout(path, root):
    found = [each.root for each in trace_of({path: BEEP}).requirements]
    assert found == ([] if root is None else [root])


def test_the_configuration_names_further_files():
    assert len(trace_of({"reqs/oven.md": BEEP}, files=["reqs/"]).requirements) == 1

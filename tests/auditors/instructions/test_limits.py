import pytest

from trueup.engine import run

SKILL = ".agents/skills/a/SKILL.md"
ALIASES = "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("path", "text", "limit"),
    [
        ("CLAUDE.md", "a" * 1_100_000, "1,048,576 bytes"),
        ("CLAUDE.md", "\n" * 70_000, "60,000 lines and marks"),
        ("CLAUDE.md", "[a](b.md) " * 5001, "5,000 links"),
        ("CLAUDE.md", "`a/b.py` " * 5001, "5,000 paths"),
        (SKILL, f"---\na: {'[' * 200}\n---\n", "limit of 100"),
        (SKILL, f"---\na0: &a0 x\n{ALIASES}---\n", "200,000 nodes"),
        (SKILL, f"---\na: {'b' * 60_000}\n---\n", "50,000 characters"),
    ],
    ids=lambda value: value[:24],
)
def test_past_a_limit_there_is_one_finding_that_names_it(project, path, text, limit):
    project.commit({path: text})
    (finding,) = project.findings()
    assert (finding["path"], limit in finding["message"], finding["fails"]) == (path, True, True)


def test_a_pattern_that_could_hang_is_a_note(project):
    project.commit(
        {".cursor/rules/a.mdc": f"---\nglobs: {'*a' * 30}b*\n---\n", "ab" + "a" * 90: ""}
    )
    assert "too many wildcards" in project.report()["notes"][0]


def test_too_many_findings_are_counted_and_still_fail(project, monkeypatch):
    monkeypatch.setattr(run, "MAX_FINDINGS", 2)
    project.commit({"AGENTS.md": "[a](a.md) [b](b.md) [c](c.md)\n"})
    report = project.report()
    assert (len(report["findings"]), "2 of 3 findings" in report["notes"][0]) == (2, True)
    assert project.run().status == 1

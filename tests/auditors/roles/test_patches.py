"""Patches keep a file's comments and string style, clear their findings and add none."""

import tempfile
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.auditors.roles.teams import (
    assert_patches_hold,
    main_toml,
    markdown_team,
    of_rule,
    toml_team,
)
from tests.auditors.roles.test_reading import TABLE
from tests.support import Project, shared_file

SENTENCES = [text for cells in TABLE.values() for texts in cells.values() for text in texts]


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ('[worker] # one\n# two\ntemplate = """\n# W\n\nWork.\n""" # three\n', '""" # three\n'),
        ('[worker]\ntemplate = """Say "hi"""" # three', '""" # three'),
        ('[worker]\ntemplate = """\\\n  Never \\\n  rest\\\n  """\n', "Never \\\n  rest"),
        ("[worker]\ntemplate = '''\nC:\\new\n'''\n", "'''\nC:\\new\n"),
        ('[worker]\n  template = "Never\\trest" # three\n', '\n  template = "Never\\trest\\n'),
        ("[worker]\ntemplate = 'Never rest'\n", "template = 'Never rest. "),
        ("[worker]\ntemplate = \"\"\non_join = '' # three\n", "' # three\n"),
        ("[worker] # one", "[worker] # one\n"),
        ("[worker]\nrole = 'r'\n[worker.more]\n", "role = 'r'\n"),
        ("worker.template = 'Work.'\n", "\nworker.template = 'Work. "),
        ("worker = { role = 'r' }\n", "role = 'r' }\n"),
        ("worker = { on_join = 'Hi.' }\n", "'Hi.' }"),
        ('[worker]\r\ntemplate = """\r\nWork.\r\n"""\r\n', "Work.\r\n\r\n"),
        ('\ufeff[worker]\ntemplate = "作業する"\n', "\ufeff[worker]\n"),
    ],
)
def test_every_toml_style_is_kept(folder, text, kept):
    folder.write(toml_team() | {"nodes/worker.toml": text})
    folder.mend("roles")
    patched = folder.read("nodes/worker.toml")
    assert folder.found("roles") == []
    assert kept in patched
    assert all(mark in patched for mark in ("# one", "# two", "# three") if mark in text)
    assert tomllib.loads(patched.lstrip("\ufeff"))["worker"]["on_join"]


@pytest.mark.parametrize(
    "section",
    ["", "Work.", "Work.\n\n### `role`\n\nWorks.\n", "### Never\n\n- rest\n", "```\nopen fence"],
)
def test_an_addition_lands_in_the_markdown_template(folder, section):
    folder.write(markdown_team({"worker": section, "guardian": section}))
    folder.mend("roles")
    assert folder.found("roles") == []


def test_each_patch_stands_alone(folder):
    files = toml_team() | {"nodes/worker.toml": '[worker]\ntemplate = "Ask boss."\n'}
    folder.write(files)
    findings, before = folder.findings("roles"), folder.found("roles")
    assert len(findings) == 5
    for number, finding in enumerate(findings):
        folder.write(files)
        folder.apply(finding["patch"])
        assert set(folder.found("roles")) <= set(before) - {before[number]}


@pytest.mark.parametrize(
    ("node", "old", "new"),
    [
        ("worker", "Send DONE to `guardian`.", "Send DONE to `critic`."),
        ("worker", "Tell lead, boss and critic.", "Tell lead and critic."),
        ("worker", "Tell `boss` and `lead`.", "Tell `lead`."),
        ("worker", "If lead is absent, tell boss.", "If lead is absent, tell critic."),
        ("worker", "Tell lead. Ask reviewer.", "Tell lead. Ask critic."),
        ("lead", "Send it to workr.", "Send it to worker."),
        ("worker", "critic sends it to desk.", "critic sends it to lead."),
        ("lead", "Escalate to boss through critic.", "Escalate to boss yourself."),
        ("boss", "If lead is away, send DONE to desk.", "If lead is away, save your DONE message"),
        ("boss", "If lead is absent, tell desk.", "If lead is absent, save your message, carry"),
    ],
)
def test_an_impossible_hop_is_reworded_in_place(folder, node, old, new):
    folder.write(toml_team({node: old}))
    (finding,) = of_rule(folder.findings("roles"), "cross-edge")
    folder.apply(finding["patch"])
    assert f"'''\n{new}" in folder.read(f"nodes/{node}.toml")


@pytest.mark.parametrize(
    "text", ["", "Work.", "Tell lead. Ask boss.", "If lead is away, tell desk."]
)
@pytest.mark.parametrize("neighbours", [["ghost"], ["ghost", "lead"], ["ghost", "lead", "critic"]])
def test_no_patch_routes_to_an_undefined_node(folder, text, neighbours):
    edges = [("desk", "lead"), ("lead", "boss"), *(("dev", name) for name in neighbours)]
    files = toml_team({"dev": text}, edges)
    del files["nodes/ghost.toml"]
    folder.write(files)
    findings = [finding for finding in folder.findings("roles") if finding["subject"] == "dev"]
    assert of_rule(findings, "fallback")
    assert [f["patch"] for f in findings if "ghost" in (f["patch"] or "")] == []


def test_mail_to_the_daemon_is_struck_out_in_a_later_era(folder):
    team = toml_team({"boss": "Send DONE to postman. If lead is absent, retry, and tell lead."})
    folder.write(team | {"postman.toml": main_toml(link="---")})
    assert {rule for rule, _ in folder.found("roles")} == {"dead-letter"}
    assert_patches_hold(folder)


@given(
    st.dictionaries(
        st.sampled_from(["worker", "lead", "boss", "critic", "desk"]),
        st.lists(st.sampled_from(SENTENCES), max_size=5).map("\n\n".join),
        min_size=1,
    ),
    st.sampled_from([toml_team, markdown_team]),
)
def test_patches_hold_for_any_mix_of_sentences(templates, layout):
    with tempfile.TemporaryDirectory() as name:
        project = Project(name, git=False)
        project.write(layout({node: f"{text}\n" for node, text in templates.items()}))
        assert_patches_hold(project)


@pytest.mark.parametrize(
    "name", ["baseline", "after-audit", "inline-nodes", "hybrid", "quickstart"]
)
def test_patches_hold_for_real_configurations(folder, name):
    root = shared_file(f"corpus/roles/{name}")
    folder.write({p.relative_to(root): p.read_bytes() for p in root.rglob("*") if p.is_file()})
    assert folder.findings("roles")
    assert_patches_hold(folder)

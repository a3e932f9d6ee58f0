"""Layers, eras and the triage gate."""

import pytest

from tests.auditors.roles.teams import (
    config_of,
    main_toml,
    markdown_team,
    node_toml,
    of_rule,
    place,
    toml_team,
)

PAIR = [("lead", "coder")]
OLD, NEW = main_toml(PAIR), main_toml(PAIR, "---")
GRAPH = "## `edges`\n```mermaid\nlead --- coder\n```\n"
STOPPED = dict.fromkeys(
    ["pong", "routing", "completion", "fallback", "cross_edge", "on_join"], "N/A"
)


@pytest.mark.parametrize(
    ("files", "era"),
    [
        ({"postman.toml": OLD}, "pong"),
        ({"postman.toml": main_toml(PAIR, "-->")}, "pong"),
        ({"postman.toml": OLD, "nodes/README.md": "About the nodes."}, "pong"),
        ({"postman.toml": OLD + "[lead]\ntemplate = 'If no reply, ask via postman.'"}, "pong"),
        ({"postman.toml": OLD + "[lead]\non_join = 'No reply to postman required.'"}, "post-pong"),
        ({"postman.toml": OLD + "common_template = '''postman needs\nno reply'''"}, "post-pong"),
        ({"postman.toml": OLD + "[lead]\ntemplate = 'Do not reply to `postman`.'"}, "post-pong"),
        ({"postman.toml": OLD + "# Messages from postman need no reply."}, "post-pong"),
        ({"postman.toml": OLD + "# A PING from postman: no reply needed."}, "post-pong"),
        ({"postman.toml": OLD + "# Never respond to mail from postman."}, "post-pong"),
        ({"postman.toml": OLD + "# Send via postman; no reply is needed."}, "pong"),
        ({"postman.toml": NEW}, "markdown"),
        ({"postman.toml": OLD, "nodes/lead.md": "Lead."}, "markdown"),
        ({"postman.md": GRAPH}, "markdown"),
    ],
)
def test_the_era_is_inferred(folder, files, era):
    folder.write(files)
    assert config_of(folder)["era"] == era


def test_the_flag_wins_over_the_setting_and_that_over_the_files(folder):
    folder.write(toml_team({"worker": "Work."}) | {"trueup.toml": "[roles]\nera = 'post-pong'\n"})
    assert config_of(folder)["nodes"]["worker"]["pong"] == "N/A"
    assert "Send PONG" not in "".join(r["fix"] for r in folder.report("roles")["remedies"])
    assert config_of(folder, "--era", "pong")["nodes"]["worker"]["pong"] == "FAIL"


def test_each_layer_wins_over_the_one_before(folder):
    layers = [
        ("postman.toml", NEW + "[coder]\ntemplate = 'Ask ghost-reviewer, or tell desk.'\n", 7, 1),
        ("nodes/a.toml", "[coder]\n  template = 'One.'\n", 2, 3),
        ("nodes/b.toml", "# b\n[coder]\ntemplate = 'Two.'\n", 3, 1),
        ("nodes/coder.md", "Three.\n", 1, 1),
        ("postman.md", "# Team\n\n## 2. `Coder` and `more`\n\nFour.\n", 3, 8),
    ]
    for path, text, line, column in layers:
        folder.write({path: text})
        (finding,) = of_rule(folder.findings("roles"), "completion")
        assert place(finding) == (path, line, column)


def test_a_node_file_replaces_the_inline_table_whole(folder):
    inline = "[coder]\non_join = 'Hi.'\ntemplate = 'Say DONE.'\n"
    folder.write({"postman.toml": OLD + inline, "nodes/x.toml": "[coder]\nrole = 'r'\n"})
    cells = config_of(folder)["nodes"]["coder"]
    assert (cells["exists"], cells["completion"], cells["on_join"]) == ("PASS", "FAIL", "FAIL")


@pytest.mark.parametrize(
    ("section", "cell"),
    [
        ("", "PASS"),
        ("### `role`\nCodes.\n", "PASS"),
        ("Work.\n", "FAIL"),
        ("Work.\n### `role`\nSay DONE.\n#### Deeper\nSay DONE.\n", "FAIL"),
        ("### `role`\nCodes.\n### Rules\nSay DONE.\n", "PASS"),
        ("Work.\n## Plain heading\nSay DONE.\n", "PASS"),
        ("Work.\n```\n## `other`\n```\nSay DONE.\n", "FAIL"),
        ("Say DONE.\n## `coder`\nWork.\n", "FAIL"),
        ("Work.\n## `common_template`\nSay DONE.\n", "PASS"),
        ("Work.\n## `message_footer`\nSay DONE.\n", "FAIL"),
    ],
)
def test_what_counts_as_the_template_in_markdown(folder, section, cell):
    toml = "[coder]\ntemplate = 'Say DONE.'\n"
    folder.write({"postman.toml": toml, "postman.md": f"{GRAPH}## `coder`\n{section}"})
    assert config_of(folder)["nodes"]["coder"]["completion"] == cell


@pytest.mark.parametrize(
    ("settings", "node", "cell"),
    [
        ("common_template = 'Send PONG to postman.'", "", "PASS"),
        ("common_template = 'Send PONG to postman.'", "materialize_template = true", "FAIL"),
        (
            "common_template = 'PONG to postman'\n[node_defaults]\nmaterialize_template = true",
            "",
            "FAIL",
        ),
        ("[node_defaults]\ntemplate = 'Send PONG to postman.'", "", "FAIL"),
        ("ping_template = 'Send PONG to postman.'", "", "FAIL"),
        ("", "on_join = 'Send PONG to postman.'", "FAIL"),
        ("", "role = 'Send PONG to postman.'", "FAIL"),
    ],
)
def test_of_the_other_fields_only_the_common_template_counts(folder, settings, node, cell):
    folder.write({"postman.toml": f"{OLD}{settings}\n[coder]\ntemplate = 'Work.'\n{node}\n"})
    assert config_of(folder)["nodes"]["coder"]["pong"] == cell


def test_names_in_the_common_template_are_not_held_against_a_node(folder):
    folder.write(toml_team(extra="common_template = 'For example, send it to boss.'"))
    assert folder.found("roles") == []


def in_toml(text):
    return {"postman.toml": OLD, "nodes/coder.toml": text}


def in_markdown(text):
    return {"postman.md": f"{GRAPH}## `lead`\n### `on_join`\nHi.\n## `coder`\n{text}"}


ON_JOIN = {
    "PASS": [
        in_toml("[coder]\non_join = 'Hi.'"),
        in_toml('[coder]\non_join = """\nWelcome,\ncoder."""'),
        in_toml('[coder]\n"on_join" = "\\u3088"'),
        in_toml("[coder]\nOn_Join = 'Hi.'"),
        in_toml("coder.on_join = 'Hi.'"),
        in_toml("coder = { on_join = '$(cat hello)' }"),
        {"postman.toml": OLD + "[coder]\non_join = 'Hi.'"},
        in_markdown("### `on_join`\nHi."),
        in_markdown("### 2.1. [coder] `ON_JOIN`\n\n#### Greeting\nHi."),
        in_markdown("Work.") | {"nodes/coder.md": "---\non_join: Hi.\n---\n"},
        in_markdown("### `on_join`\n") | {"postman.toml": "[coder]\non_join = 'Hi.'"},
    ],
    "FAIL": [
        in_toml('[coder]\non_join = ""'),
        in_toml("[coder]\non_join = '  '"),
        in_toml('[coder]\non_join = """\n\n"""'),
        in_toml("[coder]\n# on_join = 'Hi.'"),
        in_toml("[coder]\ntemplate = '''\non_join = \"Hi.\"\n'''"),
        in_toml("[coder]\n[coder.extra]\non_join = 'Hi.'"),
        {"postman.toml": OLD + "[node_defaults]\non_join = 'Hi.'\n[coder]"},
        in_markdown("Work."),
        in_markdown("### `on_join`\n\n### Rules\nWork."),
        in_markdown("### on_join\nHi."),
        in_markdown("Work.\n\n### `on_join`"),
    ],
    "N/A": [{"postman.md": f"{GRAPH}## `coder`\nWork."}, {"postman.toml": NEW + "[coder]"}],
}
EXISTS = {
    "PASS": [
        in_toml("[coder]"),
        in_toml('[ "coder" ] # the coder'),
        in_toml("coder.role = 'r'"),
        in_toml("coder = {}"),
        in_toml("[lead]\n[coder]"),
        {"postman.toml": OLD + "[coder]"},
        {"postman.toml": OLD, "nodes/other.toml": "[coder]"},
        {"postman.toml": NEW, "nodes/coder.md": ""},
        {"postman.md": GRAPH + "## `coder`"},
        {"postman.md": GRAPH + "## 3. The `CODER` role"},
    ],
    "FAIL": [
        {"postman.toml": OLD},
        in_toml("[writer]"),
        in_toml("[Coder]"),
        in_toml("[coder-alt]"),
        in_toml("# [coder]"),
        in_toml("[coder]\ntemplate = 'open"),
        in_toml("template = 'Work.'"),
        {"postman.toml": OLD, "nodes/old/coder.toml": "[coder]"},
        {"postman.toml": OLD, "coder.toml": "[coder]"},
        {"postman.md": GRAPH + "## coder"},
        {"postman.md": GRAPH + "### `coder`"},
    ],
}


@pytest.mark.parametrize(
    ("check", "cell", "files"),
    [
        (check, cell, files)
        for check, table in (("on_join", ON_JOIN), ("exists", EXISTS))
        for cell, cases in table.items()
        for files in cases
    ],
)
def test_fields_and_definitions_in_every_spelling(folder, check, cell, files):
    folder.write(files)
    assert config_of(folder)["nodes"]["coder"][check] == cell
    if (check, cell) == ("on_join", "FAIL"):
        folder.write({"nodes/lead.toml": "[lead]\n"})  # A patch names only nodes that are defined.
        folder.mend("roles")
        assert set(config_of(folder)["nodes"]["coder"].values()) <= {"PASS", "N/A"}


@pytest.mark.parametrize(("main", "severity"), [(OLD, "blocking"), (NEW, "minor")])
def test_a_missing_node_ends_its_checks(folder, main, severity):
    folder.write({"postman.toml": main + "[lead]\n"})
    (finding,) = (f for f in folder.findings("roles") if f["subject"] == "coder")
    assert (finding["rule"], finding["severity"]) == ("roles/missing-node", severity)
    assert finding["patch"] is None
    assert main.splitlines()[finding["line"] - 1][finding["column"] - 1 :].startswith("coder")
    assert config_of(folder)["nodes"]["coder"] == {"exists": "FAIL"} | STOPPED


@pytest.mark.parametrize(("link", "exists"), [("--", "FAIL"), ("---", "PASS")])
def test_watchdog_is_a_node_only_today(folder, link, exists):
    edges = [("lead", "watchdog"), ("lead", "postman")]
    folder.write({"postman.toml": main_toml(edges, link) + "[lead]\n[watchdog]\n[node_defaults]\n"})
    nodes = config_of(folder)["nodes"]
    assert {name: cells["exists"] for name, cells in nodes.items()} == {
        "lead": "PASS",
        "watchdog": exists,
    }


@pytest.mark.parametrize(
    ("path", "text", "line"),
    [
        ("nodes/worker.toml", '[worker]\nrole = \'r\'\ntemplate = """\nopen\n', 3),
        ("nodes/worker.toml", "[worker]\ntemplate = 3\n", 2),
        ("nodes/worker.toml", "\ntemplate = 'Work.'\n", 2),
        ("nodes/worker.toml", b"\0\1\2\0\0\0\3\0\0", 1),
        ("nodes/worker.toml", "#" * (4 * 1024 * 1024 + 1), 1),
        ("nodes/worker.md", "---\nrole:\n  - a\n---\nWork.\n", 3),
        ("nodes/worker.md", "\n---\nrole: a\nWork.\n", 2),
    ],
    ids=range(7),
)
def test_a_broken_node_file_leaves_the_others_audited(folder, path, text, line):
    link = "---" if path.endswith(".md") else "--"
    files = toml_team({"boss": "Report to lead."}) | {"postman.toml": main_toml(link=link)}
    folder.write(files | {path: text})
    (finding,) = (f for f in folder.findings("roles") if f["subject"] == "worker")
    assert (finding["rule"], finding["severity"]) == ("roles/broken-file", "blocking")
    assert (finding["path"], finding["line"], finding["patch"]) == (path, line, None)
    nodes = config_of(folder)["nodes"]
    assert (nodes["worker"]["routing"], nodes["boss"]["completion"]) == ("N/A", "FAIL")


def test_a_broken_table_of_the_main_file_leaves_the_others_audited(folder):
    folder.write({"postman.toml": OLD + "[coder]\ntemplate = oops\n" + node_toml("lead", "Rest.")})
    assert [place(f)[:2] for f in of_rule(folder.findings("roles"), "broken-file")] == [
        ("postman.toml", 7)
    ]
    assert config_of(folder)["nodes"]["lead"]["routing"] == "FAIL"


@pytest.mark.parametrize("main", ['[postman]\nedges = ["a -- b"\nx', '[postman]\nedges = "a -- b"'])
def test_without_readable_edges_only_routes_go_unchecked(folder, main):
    folder.write({"postman.toml": main, "nodes/a.toml": node_toml("a", "Work.")})
    assert folder.found("roles") == [
        ("pong", "a"),
        ("broken-file", "postman.toml"),
        ("completion", "a"),
    ]
    assert config_of(folder)["nodes"]["a"]["routing"] == "N/A"


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        ("## `edges`", "---\nui_node: [a\nb: c\n---\n## `edges`", 3),
        ("## `edges`", "---\nui_node: a\n## `edges`", 1),
        ("## `edges`", "---\n- a\n---\n## `edges`", 2),
        ("## `edges`", "---\nui_node: [a, b]\n---\n## `edges`", 2),
        ("graph LR", "graph LR\nlead:::ui_node", 13),
        ("## `desk`\n", "## `desk`\n---\n", 16),
    ],
)
def test_any_error_discards_the_markdown_file(folder, old, new, line):
    folder.write({"postman.md": markdown_team()["postman.md"].replace(old, new)})
    (finding,) = folder.findings("roles")
    assert (finding["rule"], finding["line"], finding["fails"]) == ("roles/broken-file", line, True)
    assert config_of(folder)["edges"] == []


def test_a_skill_path_outside_the_repository_is_fine(folder):
    matter = "---\nskill_path:\n  - path: ~/skills\n    skills: [a]\n---\n"
    folder.write({"postman.md": matter + markdown_team()["postman.md"]})
    assert folder.found("roles") == []

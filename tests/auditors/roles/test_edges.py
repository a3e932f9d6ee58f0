"""What each spelling of an edge does in each era, and which nodes are cut off."""

import pytest

from tests.auditors.roles.teams import EDGES, config_of, markdown_team, of_rule, place, toml_team

AB, ABC = [["a", "b"]], [["a", "b"], ["b", "c"]]
EDGE_RULES = ("bad-edge", "dropped-edge", "junk-node", "missing-node")


def faults(folder, *args):
    return [found for found in folder.found("roles", *args) if found[0] in EDGE_RULES]


@pytest.mark.parametrize(
    ("edge", "era", "pairs", "rule", "subject"),
    [
        ("a -- b -- c", "pong", ABC, None, None),
        ("b --> a", "pong", AB, None, None),
        ("a--b", "post-pong", AB, None, None),
        ("a --- b", "pong", [["- b", "a"]], "junk-node", "- b"),
        ("a -> b", "pong", [], "bad-edge", "a -> b"),
        ("a -- b --> c", "pong", [], "bad-edge", "a -- b --> c"),
        ("a --", "pong", [], "bad-edge", "a --"),
        ("a <--> b", "pong", [["a <", "b"]], "junk-node", "a <"),
        ("a --- b --- c", "markdown", ABC, None, None),
        *(
            (edge, "markdown", [], "bad-edge", edge)
            for edge in ("a -- b", "a --> b", "a--b", "a -> b", "a <--> b", "a ---- b", "a")
        ),
    ],
)
def test_an_edge_in_toml(folder, edge, era, pairs, rule, subject):
    folder.write({"postman.toml": f'[postman]\nedges = ["{edge}"]\n[a]\n[b]\n[c]\n'})
    assert config_of(folder, "--era", era)["edges"] == pairs
    assert faults(folder, "--era", era) == ([(rule, subject)] if rule else [])


@pytest.mark.parametrize(
    ("graph", "pairs", "rule", "subject"),
    [
        ("a --- b --- c", ABC, None, None),
        ("a[Lead --> x] --- b(B);b---c:::hot %% a --- c", ABC, None, None),
        ("subgraph x --- y\n`a` --- b\nend\nstyle a --- c\nc[a -- b]\n%% a --> c", AB, None, None),
        *(
            (edge, [], "dropped-edge", edge)
            for edge in ("a -- b", "a --> b", "a--b", "a -.-> b", "a ==> b", "a <--> b", "a ---")
        ),
        ("a ---|asks| b", [["a", "|asks| b"]], "junk-node", "|asks| b"),
        ("a -- asks --- b", [["a -- asks", "b"]], "junk-node", "a -- asks"),
        ("a --- b & c", [["a", "b & c"]], "junk-node", "b & c"),
        ("a ---> b", [["> b", "a"]], "junk-node", "> b"),
        ("A --- b", [["A", "b"]], "missing-node", "A"),
        ("accDescr {\n  a --> c (first\n  a --- c\n}\na --- b", AB, None, None),
        ("accDescr{ a -> c }\na --- b", AB, None, None),
        ("a --- b\n```\n```mermaid\nb --- c", AB, None, None),
    ],
)
def test_an_edge_in_mermaid(folder, graph, pairs, rule, subject):
    text = f"## `edges`\n```mermaid\nflowchart TD\n{graph}\n```\n## `a`\n## `b`\n## `c`\n"
    folder.write({"postman.md": text})
    assert config_of(folder)["edges"] == pairs
    assert faults(folder) == ([(rule, subject)] if rule else [])


def test_a_flawed_edge_is_one_finding_and_stops_only_its_own_nodes(folder):
    graph = "\n".join(f"{one} --- {other}" for one, other in EDGES)
    graph = graph.replace("critic --- guardian", "  critic -->|asks| guardian")
    folder.write(markdown_team(graph=graph))
    (finding,) = folder.findings("roles")
    assert (place(finding), finding["patch"]) == (("postman.md", 11, 3), None)
    assert "write `critic --- guardian`" in finding["message"]
    nodes = config_of(folder)["nodes"]
    assert [name for name in nodes if nodes[name]["routing"] == "N/A"] == ["critic", "guardian"]


def test_mermaid_edges_replace_those_in_toml(folder):
    folder.write(markdown_team() | {"postman.toml": '[postman]\nedges = ["desk -- boss"]\n'})
    assert folder.found("roles") == []
    assert ["boss", "desk"] not in config_of(folder)["edges"]


@pytest.mark.parametrize("fence", ["~~~mermaid\na --- b\n~~~", "```mermaid\na --- b", "a --- b"])
def test_a_graph_that_the_daemon_cannot_see(folder, fence):
    folder.write({"postman.md": f"## `edges`\n{fence}\n## `a`\n## `b`\n"})
    assert folder.found("roles") == [("cut-off", "edges")]


@pytest.mark.parametrize(
    "marking", ["class desk ui_node", "class desk interface_node", "desk[Desk]:::ui_node"]
)
def test_an_island_is_cut_off(folder, marking):
    text = markdown_team(edges=[("desk", "lead"), ("coder", "tester")])["postman.md"]
    folder.write({"postman.md": text.replace("class desk ui_node", marking)})
    assert folder.found("roles") == [("cut-off", "coder"), ("cut-off", "tester")]
    assert folder.run("check").status == 1


@pytest.mark.parametrize(("order", "severity"), [("", "minor"), ("Ask spare.", "important")])
def test_a_node_in_no_edge_matters_once_it_is_written_to(folder, order, severity):
    folder.write(toml_team({"spare": "Work.", "boss": order}))
    (finding,) = of_rule(folder.findings("roles"), "cut-off")
    assert (finding["subject"], finding["severity"]) == ("spare", severity)


def test_a_human_facing_node_that_is_not_there(folder):
    files = toml_team()
    folder.write(files | {"postman.toml": files["postman.toml"].replace('= "desk"', '= "dusk"')})
    assert folder.found("roles") == [("cut-off", "dusk")]


@pytest.mark.parametrize(
    ("line", "is_broken"),
    [
        ("desk --- lead[Lead", True),
        ("desk(Desk --- lead", True),
        ('desk(["Desk (1"]) --- lead[Lead] %% (', False),
        ("desk --- lead\nlead>Lead]", False),
    ],
)
def test_a_label_left_open_is_minor_and_keeps_its_edge(folder, line, is_broken):
    folder.write(markdown_team(edges=[("desk", "lead")], graph=line))
    found = [(f["rule"], f["severity"], f["line"]) for f in folder.findings("roles")]
    assert found == [("roles/broken-file", "minor", 5)] * is_broken
    assert config_of(folder)["edges"] == [["desk", "lead"]]

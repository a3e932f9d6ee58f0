"""Small configurations for the tests."""

from collections import Counter

# `worker` has the neighbours `lead` and `critic`, and `worker-alt` has only `lead`.
EDGES = [
    ("desk", "lead"),
    ("lead", "boss"),
    ("lead", "worker"),
    ("lead", "worker-alt"),
    ("lead", "critic"),
    ("worker", "critic"),
    ("critic", "guardian"),
]


def sound_template(name, edges=EDGES, pong=True):
    first, *others = [other for edge in edges if name in edge for other in edge if other != name]
    away = f"send to {others[0]}" if others else "save your report and retry"
    text = f"Report DONE or BLOCKED to {first}. If {first} is absent, {away}.\n"
    return f"Send PONG to postman.\n{text}" if pong else text


def names_in(edges):
    return list(dict.fromkeys(name for edge in edges for name in edge))


def main_toml(edges=EDGES, link="--", extra=""):
    items = "".join(f'  "{one} {link} {other}",\n' for one, other in edges)
    return f'[postman]\nedges = [\n{items}]\nui_node = "{edges[0][0]}"\n{extra}'


def node_toml(name, template):
    return f"[{name}]\non_join = \"You are {name}.\"\ntemplate = '''\n{template}'''\n"


def toml_team(templates=None, edges=EDGES, extra=""):
    """A team of the PONG era with no finding, but for what `templates` brings."""
    texts = {name: sound_template(name, edges) for name in names_in(edges)} | (templates or {})
    nodes = {f"nodes/{name}.toml": node_toml(name, text) for name, text in texts.items()}
    return {"postman.toml": main_toml(edges, extra=extra), **nodes}


def markdown_team(templates=None, edges=EDGES, graph=None):
    """The same in one `postman.md`. The graph's first statement is on line 5."""
    texts = {name: sound_template(name, edges, pong=False) for name in names_in(edges)}
    graph = graph or "\n".join(f"{one} --- {other}" for one, other in edges)
    head = f"## `edges`\n\n```mermaid\ngraph LR\n{graph}\nclass {edges[0][0]} ui_node\n```\n"
    sections = (f"\n## `{name}`\n\n{text}" for name, text in (texts | (templates or {})).items())
    return {"postman.md": head + "".join(sections)}


def config_of(project, *args):
    (config,) = project.report("roles", *args)["configs"]
    return config


def of_rule(findings, rule):
    return [finding for finding in findings if finding["rule"] == f"roles/{rule}"]


def place(finding):
    return finding["path"], finding["line"], finding["column"]


def assert_patches_hold(project):
    """Applying every patch clears the patched findings and adds none."""
    before = project.findings("roles")
    if any(finding["patch"] for finding in before):
        project.mend("roles")
    unpatched = [(f["rule"].partition("/")[2], f["subject"]) for f in before if not f["patch"]]
    assert not Counter(project.found("roles")) - Counter(unpatched)

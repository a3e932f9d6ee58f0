"""Hooks, servers, manifests and other settings. Each fault starts from a sound repository."""

import json
import re
import subprocess
from contextlib import closing

import pytest

from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository

SETTINGS, PLUGIN = ".claude/settings.json", "kit/.claude-plugin/plugin.json"
MARKETPLACE, PLUGIN_HOOKS = ".claude-plugin/marketplace.json", "kit/hooks/hooks.json"
SCRIPT = "#!/bin/sh\nmake check\n"
SKILL = "---\nname: ship\ndescription: Ships.\n---\nTag it.\n"


def hook(command, **more):
    entry = {"type": "command", "command": command, **more}
    return json.dumps({"hooks": {"Stop": [{"hooks": [entry]}]}}, indent=2)


def server(key="mcpServers", **fields):
    return json.dumps({key: {"db": fields}}, indent=2)


def plugin(**fields):
    return json.dumps({"name": "kit", **fields})


def marketplace(**fields):
    return json.dumps({"plugins": [{"name": "kit", **fields}]})


def commit(project, files, executable=()):
    project.write(files)
    for path in executable:
        (project.path / path).chmod(0o755)
    return project.commit()


def verdicts(project, *args):
    return [(f["rule"].partition("/")[2], f["fails"]) for f in project.findings(*args)]


def without_shortcuts(project):
    with closing(Repository.open(str(project.path))) as repo:
        found = run(repo.target(staged=True), Request(shortcuts=False)).findings
        return [(each.rule.partition("/")[2], each.fails) for each in found]


@pytest.mark.parametrize(
    ("path", "text", "rule", "client"),
    [
        (SETTINGS, hook('"$CLAUDE_PROJECT_DIR"/old/run.sh --fast'), "dead-hook", "Claude Code"),
        (SETTINGS, hook('bash "${CLAUDE_PROJECT_DIR:-.}/old/run.sh"'), "dead-hook", "Claude Code"),
        (SETTINGS, hook("[ -x old/run.sh ] && ./old/run.sh"), "dead-hook", "Claude Code"),
        (SETTINGS, hook("bash -c 'cd old && ./run.sh'"), "dead-hook", "Claude Code"),
        (SETTINGS, hook("$(git rev-parse --show-toplevel)/old/run.sh"), "dead-hook", "Claude Code"),
        (SETTINGS, hook("sh", args=["${CLAUDE_PROJECT_DIR}/old/run.sh"]), "dead-hook", "Claude"),
        (SETTINGS, '{"statusLine": {"command": "sh old/run.sh"}}', "dead-hook", "status line"),
        (".gemini/settings.json", hook("$GEMINI_PROJECT_DIR/old/run.sh"), "dead-hook", "Gemini"),
        (
            ".cursor/hooks.json",
            '{ // Guards\n  "hooks": {"stop": [{"command": "./old/run.sh"},]}}',
            "dead-hook",
            "Cursor",
        ),
        (
            ".github/hooks/a.json",
            '{"hooks": {"agentStop": [{"bash": "./run.sh", "cwd": "old"}]}}',
            "dead-hook",
            "Copilot",
        ),
        (
            ".claude/skills/a/SKILL.md",
            "---\ndescription: A.\nhooks:\n  Stop:\n  - hooks:\n    - command: old/run.sh\n---\n",
            "dead-hook",
            "Claude Code",
        ),
        (
            ".claude/agents/a.md",
            "---\nname: a\ndescription: A.\nmcpServers:\n- db:\n    command: old/run.sh\n---\n",
            "dead-server",
            "Claude Code",
        ),
        (
            ".github/agents/a.agent.md",
            "---\ndescription: A.\nmcp-servers:\n  db: {command: sh, args: [old/run.sh]}\n---\n",
            "dead-server",
            "Copilot",
        ),
        (
            MARKETPLACE,
            marketplace(source="./", **json.loads(hook("${CLAUDE_PLUGIN_ROOT}/old/run.sh"))),
            "dead-hook",
            "Claude Code",
        ),
        (SETTINGS, hook("sh old/run.sh || true"), "dead-hook", "Claude Code"),
        (".mcp.json", server(command="sh", args=["old/run.sh"]), "dead-server", "Claude Code"),
        (".mcp.json", server(command="${ROOT:-.}/old/run.sh"), "dead-server", "Claude Code"),
        (".mcp.json", server(command="./old/run.sh"), "dead-server", "Claude Code"),
        (
            ".mcp.json",
            server(command="uv", args=["run", "--directory", "old", "run.sh"]),
            "dead-server",
            "Claude Code",
        ),
        (
            ".vscode/mcp.json",
            server("servers", command="${workspaceFolder}/old/run.sh"),
            "dead-server",
            "VS Code",
        ),
        ("opencode.json", server("mcp", command=["sh", "old/run.sh"]), "dead-server", "OpenCode"),
        (
            ".codex/config.toml",
            "[mcp_servers.db]  # Ours\ncommand = 'sh'\nargs = ['old/run.sh']\n",
            "dead-server",
            "Codex",
        ),
        (".codex/config.toml", 'model_instructions_file = "../old/a.md"', "dead-setting", "Codex"),
        ("opencode.jsonc", '{"instructions": ["old/*.md"]} // Ours', "dead-setting", "OpenCode"),
        (".aider.conf.yml", "# Ours\nread: [old/a.md]\n", "dead-setting", "Aider"),
        (".amazonq/agents/a.json", '{"resources": ["file://old/**"]}', "dead-setting", "Amazon Q"),
        (".gemini/commands/a.toml", 'prompt = "Obey @{old/a.md}"', "dead-setting", "Gemini"),
        (MARKETPLACE, marketplace(source="./old", skills=["./ship"]), "dead-plugin-path", "Claude"),
        (
            MARKETPLACE,
            marketplace(source="./", skills=["./old/ship"]),
            "dead-plugin-path",
            "Claude",
        ),
        (".claude-plugin/plugin.json", plugin(agents=["./old/a.md"]), "dead-plugin-path", "Claude"),
        (".claude-plugin/plugin.json", plugin(commands="./old/"), "dead-plugin-path", "Claude"),
        (".claude-plugin/plugin.json", plugin(hooks="./old/h.json"), "dead-plugin-path", "Claude"),
        (SETTINGS, '{"permissions": {"deny": ["Read(./old/**)"]}}', "unprotected-path", "Claude"),
        (SETTINGS, '{"permissions": {"ask": ["Edit(/old/a.md)"]}}', "unprotected-path", "Claude"),
    ],
)
def test_a_field_follows_its_target(project, path, text, rule, client):
    targets = {"old/run.sh": SCRIPT, "old/a.md": "Be brief.\n", "old/ship/SKILL.md": SKILL}
    commit(project, {path: text, **targets, "old/h.json": '{"hooks": {}}'}, ["old/run.sh"])
    assert project.found() == []
    project.move("old", "new/place")
    assert verdicts(project, "--staged") == without_shortcuts(project) == [(rule, True)]
    moved = project.commit()
    (finding,) = project.findings()
    assert moved[:7] in finding["message"]
    assert client in finding["message"]
    project.apply(finding["patch"])
    assert (project.read(path), project.found()) == (re.sub(r"\bold\b", "new/place", text), [])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_patch_keeps_the_way_that_a_file_was_saved(project, encoding):
    text = hook("sh old/run.sh").replace("\n", "\r\n")
    project.commit({SETTINGS: text.encode(encoding), "old/run.sh": SCRIPT})
    project.move("old", "new place")
    project.mend("--staged")
    mended = text.replace("old/run.sh", '\\"new place/run.sh\\"')
    assert (project.path / SETTINGS).read_bytes() == mended.encode(encoding)


@pytest.mark.parametrize(
    "command",
    [
        "npx prettier --check .",
        "uv run $CLAUDE_PROJECT_DIR/plain.py --directory specs",
        "uv run --frozen tools/inner.py",
        "uv run --with rich --python 3.12 ./plain.py",
        "poetry run ./plain.py",
        "python -m guard tools/absent.py",
        "jq -r .tool_input.file_path >> logs/edits.txt",
        "[ -x ./mine.sh ] && ./mine.sh",
        "node dist/guard.js",
        "node_modules/.bin/biome check",
        "~/.claude/notify.sh",
        "/home/node/notify.sh",
        "$TOOLS/notify.sh",
        "cd $ELSEWHERE && ./run.sh",
        "npx -y highlight.js",
        "npm run absent --if-present",
        "echo 'see docs/absent.md'",
        "(cd tools; make) && python plain.py",
        "pushd tools; popd; python plain.py",
        'case "$f" in *.py|src/x) ruff;; docs/y) true;; esac',
        "X=$(cat a/b); echo $X",
        "uv run --directory tools python inner.py",
        "Set-Location tools; python inner.py",
        "cd && sh bin/mine.sh",
        "chmod +x ./plain.py && ./plain.py",
        "{{ROOT}}/run.sh",
    ],
)
def test_commands_that_need_nothing_that_is_missing(project, command):
    files = {"plain.py": "", "tools/inner.py": "", ".gitignore": "dist/\n", "package.json": "{}"}
    project.commit({SETTINGS: hook(command), **files})
    assert project.found() == []


def test_a_script_that_never_existed_fails_only_for_a_verified_client(project):
    cursor = '{"hooks": {"stop": [{"command": "sh absent.sh"}]}}'
    project.commit({SETTINGS: hook("sh absent.sh"), ".cursor/hooks.json": cursor})
    found = [(f["path"], f["fails"]) for f in project.findings()]
    assert found == [(SETTINGS, True), (".cursor/hooks.json", False)]


def test_a_script_loses_its_executable_bit(project):
    files = {SETTINGS: hook("./run.sh && sh ./other.sh"), "run.sh": SCRIPT, "other.sh": SCRIPT}
    commit(project, files, ["run.sh"])
    assert project.found() == []
    (project.path / "run.sh").chmod(0o644)
    project.stage()
    assert verdicts(project, "--staged") == [("dead-hook", True)]
    lost = project.commit()
    assert f"lost its executable bit in {lost[:7]}" in project.findings()[0]["message"]


@pytest.mark.parametrize("file_mode", ["true", "false"])
def test_the_commands_in_the_message_restore_the_executable_bit(project, file_mode):
    project.commit({SETTINGS: hook('"./my hooks/run.sh"'), "my hooks/run.sh": SCRIPT})
    project.git("config", "core.fileMode", file_mode)
    (finding,) = project.findings()
    for command in re.findall("`(.+?)`", finding["message"].partition("; run ")[2]):
        subprocess.run(command, shell=True, cwd=project.path, check=True)
    project.commit()
    assert project.found() == []


def test_a_package_script_is_followed(project):
    package = '{"scripts": {"lint": "eslint ."}}'
    project.commit({SETTINGS: hook("npm run lint --silent"), "package.json": package})
    assert project.found() == []
    project.stage({"package.json": package.replace('"lint"', '"check"')})
    assert verdicts(project, "--staged") == [("dead-hook", True)]
    project.mend("--staged")
    assert project.read(SETTINGS) == hook("npm run check --silent")


@pytest.mark.parametrize(
    ("path", "wrong", "right"),
    [
        (SETTINGS, hook("/Users/a/shop/kit/run.sh"), hook('"${CLAUDE_PROJECT_DIR}"/kit/run.sh')),
        (
            ".mcp.json",
            server(command="sh", args=["C:\\Users\\a\\shop\\kit\\run.sh"]),
            server(command="sh", args=["./kit/run.sh"]),
        ),
        (PLUGIN_HOOKS, hook("./run.sh"), hook('"${CLAUDE_PLUGIN_ROOT}"/run.sh')),
        (PLUGIN_HOOKS, hook('sh "run.sh"'), hook('sh "${CLAUDE_PLUGIN_ROOT}/run.sh"')),
        (PLUGIN, plugin(skills=["./ship/SKILL.md"]), plugin(skills=["./ship"])),
        (PLUGIN, plugin(skills=["ship"]), plugin(skills=["./ship"])),
        (MARKETPLACE, marketplace(source="kit"), marketplace(source="./kit")),
    ],
)
def test_a_path_that_only_looks_right(project, path, wrong, right):
    files = {PLUGIN: plugin(), "kit/run.sh": SCRIPT, "kit/ship/SKILL.md": SKILL}
    commit(project, files | {path: wrong}, ["kit/run.sh"])
    assert [fails for _, fails in verdicts(project)] == [True]
    project.mend()
    assert (project.read(path), project.found()) == (right, [])


@pytest.mark.parametrize(("folder", "fails"), [("skills/ship", False), ("skills/a/ship", True)])
def test_a_skill_named_by_its_file_may_load_anyway(project, folder, fails):
    manifest = plugin(skills=[f"./{folder}/SKILL.md"])
    project.commit({PLUGIN: manifest, f"kit/{folder}/SKILL.md": SKILL})
    assert verdicts(project, "--select", "dead-plugin-path") == [("dead-plugin-path", fails)]
    project.mend()
    assert project.found() == []


def test_a_manifest_leads_to_hooks_in_any_file(project):
    hooks = hook("sh ${CLAUDE_PLUGIN_ROOT}/run.sh; sh $CLAUDE_PROJECT_DIR/theirs.sh; ./theirs.sh")
    project.commit({PLUGIN: plugin(hooks="./my.json"), "kit/my.json": hooks, "kit/run.sh": SCRIPT})
    assert project.found() == []
    project.stage({"kit/run.sh": None})
    assert project.found("--staged") == [("dead-hook", "run.sh")]


def test_no_patch_leads_out_of_a_plugin(project):
    files = {PLUGIN: plugin(commands="./a.md"), PLUGIN_HOOKS: hook("sh ${CLAUDE_PLUGIN_ROOT}/a.sh")}
    project.commit({**files, "kit/a.sh": SCRIPT, "kit/a.md": "Tag it.\n"})
    project.move("kit/a.sh", "a.sh")
    project.move("kit/a.md", "a.md")
    assert [(f["fails"], f["patch"]) for f in project.findings("--staged")] == [(True, None)] * 2


def test_a_dotted_source_does_not_start_from_the_plugin_root(project):
    listing = {"metadata": {"pluginRoot": "./all"}, "plugins": [{"source": "./kit"}]}
    project.commit({MARKETPLACE: json.dumps(listing), "all/kit/a.txt": ""})
    assert "`pluginRoot` counts only without `./`" in project.findings()[0]["message"]
    project.mend()
    assert json.loads(project.read(MARKETPLACE))["plugins"] == [{"source": "./all/kit"}]
    assert project.found() == []


def test_sources_that_lie_elsewhere(project):
    remote = {"source": {"source": "github", "repo": "a/b"}, "skills": ["./theirs"]}
    listing = {"metadata": {"pluginRoot": "./all"}, "plugins": [remote, {"source": "kit"}]}
    project.commit({MARKETPLACE: json.dumps(listing), "all/kit/a.txt": ""})
    assert project.found() == []


@pytest.mark.parametrize(
    ("rules", "edit"),
    [
        (["Read(./keys/a.pem)"], {}),
        (["Read(a.pem)"], {"moved/a.pem": "key"}),
        (["Read(./keys/**)", "Read(**/*.pem)"], {"moved/a.pem": "key"}),
        (["Read(./keys/a.pem)"], {"keys/a.sample": "key", ".gitignore": "*.pem\n"}),
    ],
)
def test_a_denial_that_still_does_its_job(project, rules, edit):
    project.commit({SETTINGS: json.dumps({"permissions": {"deny": rules}}), "keys/a.pem": "key"})
    project.stage({"keys/a.pem": None, **edit})
    assert project.found("--staged") == []


@pytest.mark.parametrize(
    ("path", "sound", "broken", "line"),
    [
        (SETTINGS, '{\n"model": "a"\n}', '{\n// Ours\n"model": "a"\n}', 2),
        (".gemini/settings.json", "{\n// Ours\n}", "{\n<<<<<<< HEAD\n}", 2),
        (".codex/config.toml", 'model = "a"\n', "\nmodel = a\n", 2),
        (".gemini/commands/a.toml", 'prompt = "Go."\n', 'text = "Go."\n', 1),
        (SETTINGS, hook("true"), '{"hooks": {"Stop": [\n{"command": "true"}]}}', 2),
        (SETTINGS, hook("true"), '{"hooks": {"Stop": [{"hooks": [],\n"matcher": {}}]}}', 2),
        (PLUGIN_HOOKS, hook("true"), '{"Stop": []}', 1),
        (PLUGIN_HOOKS, hook("true"), '{"hooks": [\n{"event": "Stop", "command": "true"}]}', 2),
        (SETTINGS, hook("true"), hook("true").replace("Stop", "stop"), 3),
        (PLUGIN, hook("true"), '{"hooks": {"Stop": [\n{"command": "true"}]}}', 2),
    ],
)
def test_settings_that_a_client_drops(project, path, sound, broken, line):
    project.commit({PLUGIN: plugin(), path: sound})
    assert project.found() == []
    project.stage({path: broken})
    found = [(f["rule"], f["line"], f["fails"]) for f in project.findings("--staged")]
    assert found == [("instructions/broken-settings", line, True)]


@pytest.mark.parametrize("value", ["null", "1", '""', "[[]]", '{"a": {"b": [null, {"hooks": 1}]}}'])
def test_values_of_any_shape_are_survived(project, value):
    inner = ", ".join(f'"{key}": {value}' for key in ("command", "args", "cwd", "source", "skills"))
    keys = ("hooks", "permissions", "statusLine", "agent", "metadata")
    odd = ", ".join(f'"{key}": {value}' for key in keys)
    text = f'{{{odd}, "mcpServers": {{"a": {{{inner}}}}}, "plugins": [{{{inner}}}]}}'
    project.commit(dict.fromkeys((SETTINGS, PLUGIN, MARKETPLACE, ".mcp.json"), text))
    project.commit({".cursor/hooks.json": value})
    assert {rule for rule, _ in project.found()} <= {"broken-settings"}


@pytest.mark.parametrize(
    ("files", "page"),
    [
        ({".aider.conf.yml": "read: STYLE.md\n"}, "STYLE.md"),
        ({"opencode.json": '{"instructions": ["docs/*.md"]}'}, "docs/style.md"),
        ({".gemini/settings.json": '{"context": {"fileName": ["TEAM.md"]}}'}, "web/TEAM.md"),
    ],
)
def test_a_file_that_settings_load_is_audited(project, files, page):
    project.commit({page: "Read [this](absent.md).\n"})
    assert project.found() == []
    project.commit(files)
    assert project.found() == [("dead-link", "absent.md")]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (
            ".gemini/commands/a.toml",
            '# See `src/store.py`\nprompt = """\nOpen `src/store.py`.\n"""',
        ),
        (
            ".codex/agents/a.toml",
            'name = "a"\ndescription = "A."\ndeveloper_instructions = "Go.\\nOpen `src/store.py`."',
        ),
    ],
)
def test_the_instructions_in_a_toml_file_are_audited(project, path, text):
    project.commit({path: text, "src/store.py": "x = 1\n"})
    project.move("src/store.py", "src/kv.py")
    project.mend("--staged")
    assert project.read(path) == text.replace("Open `src/store.py`", "Open `src/kv.py`")


@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".codex/config.toml", 'project_doc_fallback_filenames = ["TEAM.md", "OTHER.md"]\n'),
        (".gemini/settings.json", '{"context": {"fileName": "TEAM.md"}}'),
    ],
)
def test_a_file_is_renamed_away_from_the_name_that_loads_it(project, path, text):
    project.commit({path: text, "TEAM.md": "Be brief.\n"})
    project.move("TEAM.md", "AGENTS.md")
    assert project.found("--staged") == []
    project.move("AGENTS.md", "CREW.md")
    assert verdicts(project, "--staged") == without_shortcuts(project) == [("dead-setting", True)]
    project.mend("--staged")
    assert project.read(path) == text.replace("TEAM", "CREW")


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (["mv", ".claude/guard.sh", ".claude/watch.sh"], [("dead-hook", True)]),
        (["rm", "--cached", ".claude/guard.sh"], []),
    ],
)
def test_a_script_that_is_committed_in_an_ignored_folder(project, change, expected):
    files = {
        SETTINGS: hook('sh "$CLAUDE_PROJECT_DIR"/.claude/guard.sh'),
        ".claude/guard.sh": SCRIPT,
    }
    project.commit(files)
    project.commit({".gitignore": ".claude/\n"})
    project.git(*change)
    assert verdicts(project, "--staged") == expected

"""Run a real client for one prompt, in a network namespace of its own, and record what it sends."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.auditors.differential.doubles import KEY, Server
from tests.support import ROOT, program

CODEX_SETTINGS = """model = "gpt-5"
model_provider = "recorder"
[model_providers.recorder]
name = "recorder"
base_url = "{url}/v1"
env_key = "RECORDER_KEY"
request_max_retries = 0
stream_max_retries = 0
[projects.{project}]
trust_level = "trusted"
"""


def record(project, client, *arguments):
    """What the client sent to its model, and what it printed."""
    folders = [str(Path(program(name)).parent) for name in (client, "node", "ip", "git", "sh")]
    namespace = [program("unshare"), "--net", *["--map-root-user"] * (os.getuid() != 0)]
    with tempfile.TemporaryDirectory(dir=project.parent) as home:
        environment = {
            "HOME": home,
            "PATH": os.pathsep.join(folders),
            "PYTHONPATH": f"{ROOT / 'src'}{os.pathsep}{ROOT}",
        }
        command = [*namespace, sys.executable, "-m", __name__, client, *arguments]
        done = subprocess.run(command, cwd=project, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    return json.loads(done.stdout)


def main(client, *arguments):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    with Server() as server:
        # With no route, each request is recorded and then refused, which ends the run.
        server.routes = {}
        if client == "codex":
            settings = CODEX_SETTINGS.format(url=server.url, project=json.dumps(os.getcwd()))
            (Path.home() / ".codex").mkdir()
            (Path.home() / ".codex/config.toml").write_text(settings)
        environment = os.environ | {
            "ANTHROPIC_BASE_URL": server.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "RECORDER_KEY": KEY,
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{server.url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "gpt-4.1",
        }
        done = subprocess.run(
            [client, *arguments],
            env=environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=150,
        )
    sent = json.dumps([body for _, _, body in server.requests])
    json.dump({"sent": sent, "printed": done.stdout + done.stderr}, sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])

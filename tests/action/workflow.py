"""A job on a pull request, set up as a runner and actions/checkout would."""

import json
import os
from pathlib import Path
from unittest import mock

from tests.action.double import TOKEN, GitHub
from tests.support import Project, trueup


class Workflow:
    def __init__(self, folder, files, prefix=""):
        self.folder, self.runs = Path(folder), 0
        self.origin = Project(self.folder / "origin")
        self.origin.git("config", "uploadpack.allowAnySHA1InWant", "true")
        self.origin.commit(files)
        self.origin.git("checkout", "-qb", "topic")
        self.github = GitHub(self.origin, prefix)

    def on_main(self, files):
        self.origin.git("checkout", "-q", "main")
        self.origin.commit(files)
        self.origin.git("checkout", "-q", "topic")

    def sha(self, ref):
        return self.origin.git("rev-parse", ref)

    def pull_request(self):
        """The event, with the test merge made."""
        merged = self.origin.git("merge-tree", "--write-tree", "main", "topic")
        commit = self.origin.git("commit-tree", merged, "-p", "main", "-p", "topic", "-m", "Merge")
        self.origin.git("update-ref", "refs/pull/7/merge", commit)
        sides = {"head": {"sha": self.sha("topic")}, "base": {"sha": self.sha("main")}}
        return {"number": 7, "pull_request": {"number": 7, **sides}}

    def check_out(self, ref):
        self.runs += 1
        self.checkout = Project(self.folder / f"checkout-{self.runs}")
        self.checkout.git("remote", "add", "origin", self.origin.path.as_uri())
        self.checkout.git("fetch", "-q", "--depth=1", "origin", ref)
        self.checkout.git("checkout", "-q", "FETCH_HEAD")

    def run(self, name="pull_request", event=None, ref="refs/pull/7/merge", **variables):
        event = self.pull_request() if event is None else event
        if ref:
            self.check_out(ref)
        files = {key: self.folder / key for key in ("EVENT_PATH", "STEP_SUMMARY", "OUTPUT")}
        for key, path in files.items():
            path.write_text(json.dumps(event) if key == "EVENT_PATH" else "")
        environment = {f"GITHUB_{key}": str(path) for key, path in files.items()} | {
            "GITHUB_EVENT_NAME": name,
            "GITHUB_REPOSITORY": "acme/app",
            "GITHUB_WORKSPACE": str(self.checkout.path),
            "GITHUB_API_URL": self.github.url + self.github.prefix,
            "GITHUB_GRAPHQL_URL": f"{self.github.url}/api/graphql",
            "GITHUB_TOKEN": TOKEN,
            "RUNNER_TEMP": str(self.folder),
            "INPUT_OFFLINE": "true",
            "INPUT_ONLY": "instructions",
        }
        self.github.requests.clear()
        with mock.patch.dict(os.environ, environment | variables):
            result = trueup("github")
        self.summary = files["STEP_SUMMARY"].read_text()
        self.outputs = dict(line.split("=", 1) for line in files["OUTPUT"].read_text().splitlines())
        assert self.github.violations == []
        assert TOKEN not in result.out + result.err + self.summary
        return result

    def report(self):
        return json.loads(Path(self.outputs["json-file"]).read_text())

"""Copies of the example workspaces, to break and to mend."""

import shutil

from tests.support import ROOT, Project

FILE = ".github/copilot-instructions.md"
REGISTRY = ".github/skills/protocol-audit/references/REPOS.md"
HOST, WEB, DATA, SHOP = "Acme.Core", "Acme.Web", "Acme.Data", "Acme.Shop"
PRIMARY_IDS = [f"P{number}" for number in range(1, 11)]
IDS = ["C1", "C2", "C3", "C4", *PRIMARY_IDS, "I1", "I2", "I3", "X1", "X2", "X3"]


class Workspace:
    """Sibling folders. They become git repositories only where a test asks for it."""

    def __init__(self, path, example="protocol", host=HOST, file=FILE):
        shutil.copytree(ROOT / "examples" / example, path)
        self.path, self.file, self.host = path, file, Project(path / host, git=False)

    def __getitem__(self, name):
        return Project(self.path / name, git=False)

    def under_git(self, *names):
        return [Project(self.path / name).commit(message="Start") for name in names]

    def text(self, name):
        return self[name].read(self.file)

    def write(self, name, text):
        self[name].write({self.file: text})

    def edit(self, name, old, new, file=None):
        text = self[name].read(file or self.file)
        assert old in text
        self[name].write({file or self.file: text.replace(old, new)})

    def cut(self, name, start, end=None):
        """Remove the text from `start` up to `end`, and return it."""
        text = self.text(name)
        first = text.index(start)
        last = text.index(end, first + 1) if end else len(text)
        self.write(name, text[:first] + text[last:])
        return text[first:last]

    def keep_only(self, *names):
        for folder in self.path.iterdir():
            if folder.name not in names:
                shutil.rmtree(folder)

    def run(self, *args):
        return self.host.run("protocol", *args)

    def report(self, *args):
        return self.host.report("protocol", *args)

    def unusual(self, *args):
        return unusual(self.report(*args))

    def only_finding(self, *args):
        (finding,) = self.report(*args)["findings"]
        return finding

    def mend(self, name, *args):
        self[name].apply(self.run("--repo", name, "--format", "patch", *args).out)


def unusual(report):
    """The cells that are neither PASS nor N/A."""
    return {
        (name, key): cell
        for name, row in report["matrix"].items()
        for key, cell in row.items()
        if cell not in ("PASS", "N/A")
    }


def failing(name, *ids):
    return {(name, key): "FAIL" for key in ids}

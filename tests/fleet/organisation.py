"""A folder of clones: one with two stale paths, one with an older one, and a clean one."""

from tests.support import Project, trueup

START = {
    "AGENTS.md": "# Rules\n\nQueries live in `src/store.py`.\n",
    "src/store.py": "def get():\n    return 1\n",
    "src/main.py": "print()\n",
}


class Organisation:
    def __init__(self, path, monkeypatch):
        self.path = path
        monkeypatch.setenv("GIT_COMMITTER_DATE", "2020-01-01T12:00:00Z")
        self.api, self.web, self.docs = (Project(path / name) for name in ("api", "web", "docs"))
        self.api.commit(START | {"CLAUDE.md": "@AGENTS.md\r\n\r\nRead `src/store.py` first.\r\n"})
        for project in (self.web, self.docs):
            project.commit(START)
        for project, year in ((self.web, 2021), (self.api, 2023)):
            monkeypatch.setenv("GIT_COMMITTER_DATE", f"{year}-03-04T12:00:00Z")
            project.move("src/store.py", "src/db/store.py")
            project.commit()
        monkeypatch.delenv("GIT_COMMITTER_DATE")

    def run(self, *args):
        return fleet(self.path, *args)

    def report(self, *args):
        return self.run(*args, "--format", "json").json


def fleet(*args):
    return trueup("fleet", "--offline", "--jobs", "2", *args)


def rows(*args):
    """By name. Only the quickest auditor runs."""
    report = fleet(*args, "--only", "instructions", "--format", "json").json
    return {row["name"]: row for row in report["repositories"]}

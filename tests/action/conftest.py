from types import SimpleNamespace

import pytest

from tests.action.workflow import Workflow
from trueup.services import github_http

START = {
    "AGENTS.md": "# Rules\n\nQueries live in `src/store.py`.\n",
    "docs/AGENTS.md": "".join(f"Rule {number}.\n" for number in range(1, 21)),
    "docs/guide.md": "# Guide\n",
    "src/store.py": "store",
}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The seconds that trueup would have slept for a rate limit."""
    slept = []
    clock = SimpleNamespace(
        sleep=lambda s: s and slept.append(s), monotonic=lambda: 0, time=lambda: 1000
    )
    monkeypatch.setattr(github_http, "WRITE_INTERVAL_SECONDS", 0)
    monkeypatch.setattr(github_http, "time", clock)
    return slept


@pytest.fixture
def job(tmp_path):
    workflow = Workflow(tmp_path, START)
    yield workflow
    workflow.github.close()


@pytest.fixture
def broken(job):
    """One fault on a changed line, and one in a file that the pull request doesn't touch."""
    job.origin.move("src/store.py", "src/kv.py")
    job.origin.commit({"docs/AGENTS.md": START["docs/AGENTS.md"] + "Read [it](Guide.md).\n"})
    return job

"""Time and memory of `trueup fleet`.

python bench/fleet.py DIR...    against a shell loop, on repositories or folders of clones
python bench/fleet.py --scale   on 100 and 1,000 generated repositories; two other sizes may follow

It exits 1 if a target is missed, or if the fleet's findings are not the expected ones.
"""

import json
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from timing import TRUEUP, git, measure

from trueup.engine.registry import checkable
from trueup.fleet.members import find_members

LIMIT_SHARE, LIMIT_GROWTH, LIMIT_MEGABYTES = 0.6, 1.2, 500
SMALL = {
    "AGENTS.md": "# Rules\n\nQueries live in `src/store.py`. Run `make test` before you commit.\n",
    "Makefile": "test:\n\tpytest\n",
    "pyproject.toml": '[project]\nname = "shop"\ndependencies = ["flask==3.0.0"]\n',
    "src/store.py": "def get():\n    return 1\n",
    "src/app.py": "from flask import Flask\n\napp = Flask(__name__)\n",
    "tests/test_store.py": "def test_get():\n    assert True\n",
}


def timed(command, scratch):
    """With an empty cache."""
    return measure(command, ".", limit=3600, TRUEUP_CACHE_DIR=tempfile.mkdtemp(dir=scratch))


def run_fleet(folders, scratch):
    output = scratch / "fleet.json"
    flags = "--offline", "--format", "json", "--output", output
    run = timed([*TRUEUP, "fleet", *folders, *flags], scratch)
    return run, json.loads(output.read_text())


def against_a_loop(folders, scratch):
    members, _ = find_members(folders, None, ".")
    for member in members:  # Neither side should pay for a cold disk.
        git(member.folder, "grep", "-c", "", check=False)
    check = shlex.join([*TRUEUP, "check", "--only", ",".join(checkable()), "--format", "json"])
    script = (
        f'n=0; for d; do {check} -C "$d" > {shlex.quote(str(scratch))}/$n.json; n=$((n+1)); done'
    )
    loop = timed(["sh", "-c", script, "sh", *(member.folder for member in members)], scratch)
    run, report = run_fleet(folders, scratch)
    differing = []
    for number, member in enumerate(members):
        alone = json.loads((scratch / f"{number}.json").read_text() or "{}").get("findings", [])
        own = [each | {"repo": None} for each in report["findings"] if each["repo"] == member.name]
        if own != [each for each in alone if not each["repo"]]:
            differing.append(member.name)
    unread = [row["name"] for row in report["repositories"] if row["reason"]]
    share = run.seconds / loop.seconds
    print(f"{len(members)} repositories, {len(report['findings']):,} findings")
    print(f"loop  {loop.seconds:7.1f} s {loop.megabytes:5.0f} MB")
    print(f"fleet {run.seconds:7.1f} s {run.megabytes:5.0f} MB, {share:.2f} of the loop's time")
    print(f"findings differ in: {differing or 'none'}; unreadable: {unread or 'none'}")
    return share <= LIMIT_SHARE and not differing and not unread


def at_scale(sizes, scratch):
    """Each repository has one stale path."""
    model = scratch / "model"
    for name, text in SMALL.items():
        (model / name).parent.mkdir(parents=True, exist_ok=True)
        (model / name).write_text(text)
    git(model, "init", "-q", "--template=")
    for step in (("add", "-A"), ("mv", "src/store.py", "src/db.py")):
        git(model, *step)
        git(model, "commit", "-qm", "Change")
    runs, is_right = [], True
    for size in sizes:
        for number in range(size):
            shutil.copytree(model, scratch / f"{size}/repo-{number}")
        run, report = run_fleet([scratch / str(size)], scratch)
        is_right &= [row["failing"] for row in report["repositories"]] == [1] * size
        print(f"{size:5,} repositories {run.seconds:7.1f} s {run.megabytes:5.0f} MB")
        runs.append(run)
    growth = runs[1].seconds / runs[0].seconds
    print(
        f"{growth:.1f} times as long; the planted findings were {'' if is_right else 'NOT '}found"
    )
    is_linear = growth <= LIMIT_GROWTH * sizes[1] / sizes[0]
    return is_right and is_linear and runs[1].megabytes <= LIMIT_MEGABYTES


def main(arguments):
    if not arguments:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments[0] == "--scale":
            return at_scale(list(map(int, arguments[1:])) or [100, 1000], Path(scratch))
        return against_a_loop(arguments, Path(scratch))


if __name__ == "__main__":
    sys.exit(not main(sys.argv[1:]))

"""Compare the versions that the lockfile readers list with those of osv-scanner.

usage: python bench/health_lockfiles.py CHECKOUTS KEYS OSV_SCANNER [--all]
"""

import argparse
import json
import subprocess
from pathlib import Path

from trueup.facts.file_kinds import FileKinds
from trueup.facts.packages.index import PackageIndex, reader_of
from trueup.model.advisories import Origin
from trueup.repo.repository import Repository

# Manifests that are their own lockfile.
PINNING = ("go.mod", "pom.xml", "requirements.txt")


def spelled(name, version):
    return f"{name.lower().replace('_', '-').replace('.', '-')}@{version.removeprefix('v')}"


def ours(index, path):
    """What is looked up, and what is known to be local or from git."""
    if lock := index.lock(path):
        releases = lock.releases
    else:
        manifests = (each for each in index.manifests if each.path == path)
        releases = [r for each in manifests for use in index.uses(each) for r in use.releases]
    others = {spelled(each.name, "") for each in releases if each.origin > Origin.UNSURE}
    return {spelled(*each[1:3]) for each in releases if each.origin <= Origin.UNSURE}, others


def theirs(program, file):
    flags = ["--offline", "--no-resolve", "--all-packages", "--format", "json", "--lockfile", file]
    output = subprocess.run([program, "scan", *flags], capture_output=True, text=True).stdout
    results = json.loads(output or "{}").get("results") or ()
    packages = (each["package"] for result in results for each in result["packages"])
    return {spelled(each["name"], each["version"]) for each in packages}


def compare(program, folder):
    tree = Repository.open(str(folder)).whole().tree
    index = PackageIndex(FileKinds(tree, (), lambda path: False), ())
    pinning = [each.path for each in index.manifests if each.path.endswith(PINNING)]
    for path in [*(each for each in tree.paths if reader_of(each, "locks")), *pinning]:
        (mine, set_aside), peer = ours(index, path), theirs(program, folder / path)
        explained = {
            each
            for each in peer - mine
            if each.rpartition("@")[0] + "@" in set_aside
            or each.endswith("@")
            or each.startswith("stdlib@")
        }
        yield (
            path,
            len(mine & peer),
            len(explained),
            sorted(peer - mine - explained),
            sorted(mine - peer),
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("checkouts", "keys", "osv_scanner"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--all", action="store_true", help="every checkout, not only the key's")
    args = parser.parse_args()
    key = json.loads((args.keys / "health.json").read_text(encoding="utf-8"))
    named = [args.checkouts / repo.replace("/", "+") for repo in key]
    totals = [0] * 5
    for folder in sorted(args.checkouts.glob("*+*")) if args.all else named:
        for path, same, explained, missing, extra in compare(args.osv_scanner, folder):
            counts = 1, same, explained, len(missing), len(extra)
            totals = [total + count for total, count in zip(totals, counts, strict=True)]
            if missing or extra:
                print(
                    f"{folder.name}/{path}: only osv-scanner {missing[:6]}, only trueup {extra[:6]}"
                )
    print(
        "{} files: {} versions in both; {} local, from git, unversioned or Go's own; "
        "{} only in osv-scanner; {} only in trueup".format(*totals)
    )


if __name__ == "__main__":
    main()

"""List what the hook would have said on real commits, for reading.

usage: python bench/commits.py COUNT REPOSITORY...

It audits the instructions in COUNT commits of each repository: up to half are the last that removed
or moved a file, and the rest are the last that changed Markdown or a manifest.
"""

import sys

from timing import git

from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository


def commits_of(folder, count):
    log = "log", "--no-merges", "--min-parents=1", f"-{count}", "--format=%H %P", "--no-patch"
    removing = git(folder, *log, "--no-renames", "--diff-filter=D")
    editing = git(folder, *log, "--", "*.md", "*.mdc", "*package.json", "*Makefile")
    lines = dict.fromkeys(removing.splitlines()[: count // 2] + editing.splitlines())
    return [line.split() for line in lines][:count]


def main():
    count, *folders = sys.argv[1:]
    total = stopped = 0
    for folder in folders:
        for commit, parent in commits_of(folder, int(count)):
            repo = Repository.open(folder)
            report = run(repo.between(parent, commit), Request(auditors=("instructions",)))
            repo.close()
            total, stopped = total + 1, stopped + report.exit_status
            for finding in report.findings:
                source, column = report.source_of(finding), finding.span.column
                line = source.line(finding.span.line) if source else ""
                verdict = "STOP" if finding.fails else "pass"
                print(f"{verdict} {commit[:7]} {folder}/{finding.location} {finding.message}")
                print(f"     > {line[max(column - 80, 0) : column + 100].strip()}", flush=True)
    print(f"{stopped} of {total} commits would have been stopped")


if __name__ == "__main__":
    main()

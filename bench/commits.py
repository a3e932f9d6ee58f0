"""List what the hook would have said on real commits, for reading.

usage: python bench/commits.py COUNT REPOSITORY...

It takes each repository's last COUNT commits that removed a file, and its last COUNT that changed
Markdown or a manifest.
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
    return [line.split() for line in dict.fromkeys((removing + editing).splitlines())]


def main():
    count, *folders = sys.argv[1:]
    total = stopped = 0
    for folder in folders:
        for commit, parent in commits_of(folder, count):
            repo = Repository.open(folder)
            report = run(repo.between(parent, commit), Request())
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

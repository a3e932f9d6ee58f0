"""When a commit was made, and when lines were last edited, in seconds since 1970."""

import re
from collections.abc import Iterable
from contextlib import suppress

from trueup.repo.git import Git, GitError


def commit_time(git: Git, name: str) -> int | None:
    header = git.read_object(f"{name}^{{commit}}", 10_000) or b""
    found = re.search(rb"(?m)^committer .* (\d+) [+-]\d+$", header)
    return int(found[1]) if found else None


def line_times(git: Git, path: str, lines: Iterable[int]) -> dict[int, int]:
    """By line of the working tree. Empty for a file that git has no past of."""
    ranges = [f"-L{line},{line}" for line in sorted(set(lines))]
    options = "--line-porcelain", "--no-textconv", "--ignore-revs-file="
    with suppress(GitError):
        # Many ranges would not fit on a command line.
        chosen = ranges if len(ranges) < 200 else []
        output = git.run("blame", *options, *chosen, "--", path, extra=git.without_filters)
        numbers = re.findall(r"(?m)^[0-9a-f]{40,64} \d+ (\d+)", output)
        times = re.findall(r"(?m)^committer-time (\d+)$", output)
        return dict(zip(map(int, numbers), map(int, times), strict=False))
    return {}

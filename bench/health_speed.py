"""Time the health audit beside agentready, in turns, and the hook on a one-file commit.

usage: python bench/health_speed.py CHECKOUTS KEYS AGENTREADY [--runs N]

Every checkout of 5,000 files or more is measured, in a clone. It needs `os.wait4`, so not Windows.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from health import clone, peer_command, peer_environment, trueup_command

LEAST_FILES = 5000


def measure(command, environment=None):
    """Seconds on the clock, seconds of CPU, and peak megabytes."""
    start = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, **quiet) as process:
        # agentready asks before it reads a large repository.
        os.write(process.stdin.fileno(), b"y\n")
        _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"{command[0]} failed")
    megabytes = usage.ru_maxrss / (1024**2 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, megabytes


def worded(runs):
    return "{:.2f} s ({:.2f} s CPU, {:.0f} MB)".format(*min(runs))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for name in ("checkouts", "keys", "agentready"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--runs", type=int, default=3, help="the fastest one counts")
    args = parser.parse_args()
    for folder in sorted(args.checkouts.glob("*+*")):
        count = subprocess.check_output(["git", "-C", folder, "ls-files", "-z"]).count(b"\0")
        if count < LEAST_FILES:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            copy, ours, peer = clone(folder, scratch), [], []
            # Until its index is refreshed, git hashes every file of a new clone on each question.
            time.sleep(1)
            subprocess.run(["git", "-C", copy, "status"], capture_output=True)
            environment = peer_environment(args.agentready, scratch)
            for _ in range(args.runs):
                ours.append(measure(trueup_command(copy, args.keys)))
                peer.append(measure(peer_command(args.agentready, copy, scratch), environment))
                shutil.rmtree(copy / ".agentready", ignore_errors=True)
            (copy / "added.ts").write_text("export const a = 1;\n")
            subprocess.run(["git", "-C", copy, "add", "added.ts"], check=True)
            command = [sys.executable, "-m", "trueup", "hook", "--only", "health", "-C", copy]
            hook = [measure(command) for _ in range(args.runs)]
        print(
            f"{folder.name}, {count:,} files: trueup {worded(ours)}, agentready {worded(peer)}, "
            f"ratio {min(ours)[0] / min(peer)[0]:.2f}; hook {worded(hook)}"
        )


if __name__ == "__main__":
    main()

"""A `command` back end that is answered through files, by any model that can read and write them.

trueup ... --backend command --command "python bench/replay_answers.py /full/path/to/FOLDER"

It prints FOLDER/HASH.answer, where HASH comes from the prompt. Without that file, it saves the
prompt as FOLDER/HASH.prompt and fails. Answer those and run again, to reach the next stage.
"""

import sys
from hashlib import sha256
from pathlib import Path


def unanswered(folder):
    prompts = sorted(folder.glob("*.prompt"))
    return [each for each in prompts if not each.with_suffix(".answer").exists()]


def main(folder):
    prompt = sys.stdin.buffer.read()
    answer = folder / f"{sha256(prompt).hexdigest()[:16]}.answer"
    if answer.exists():
        sys.stdout.buffer.write(answer.read_bytes())
        return
    folder.mkdir(parents=True, exist_ok=True)
    answer.with_suffix(".prompt").write_bytes(prompt)
    sys.exit(f"waiting for {answer.name}")


if __name__ == "__main__":
    if len(sys.argv) != 2 or not Path(sys.argv[1]).is_absolute():
        sys.exit("Give one folder, by its full path: trueup runs a command in an empty folder.")
    main(Path(sys.argv[1]))

"""A `command` back end that gives every statement one verdict, as a control for the score.

python bench/recheck_verdicts.py CHECKOUTS KEYS --command "python bench/recheck_constant.py false"

Its "false" quotes a real line of the diff, so trueup's checks let it through.
"""

import json
import re
import sys

if __name__ == "__main__":
    prompt = sys.stdin.buffer.read().decode()
    quote = re.search(r"(?m)^[-+].*\w.*", prompt.partition("## Hunk 1")[2])[0]
    verdict = {"reason": "Always.", "verdict": sys.argv[1], "quote": quote, "rewording": "Changed."}
    numbers = re.findall(r"(?m)^## Statement (\d+) \(", prompt)
    print(json.dumps({"verdicts": [{"statement": int(each), **verdict} for each in numbers]}))

"""One module a check, with its rules.

`judge(codebase, stack)` gives the check's verdict on a whole tree. A check that can tell what a
change introduced also has `review(codebase, paths)`, which reads no more than it must.
"""

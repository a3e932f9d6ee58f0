"""Whatever is done to a file, each patch applies, clears its finding and adds none."""

import random

import pytest

from tests.auditors.protocol.workspace import HOST, SHOP, WEB


def mangled(text, chance):
    lines = text.split("\n")
    for _ in range(chance.randint(1, 5)):
        at, to = chance.randrange(len(lines)), chance.randrange(len(lines))
        words = lines[at].split(" ")
        words[chance.randrange(len(words))] = chance.choice(["", "other", "rule 19", "**", "9."])
        match chance.choice(["drop", "drop", "word", "word", "copy", "join"]):
            case "drop" if len(lines) > 9:
                del lines[at : at + chance.randint(1, 6)]
            case "word":
                lines[at] = " ".join(words)
            case "copy":
                lines.insert(to, lines[at])
            case "join":
                lines[at : at + 2] = [" ".join(lines[at : at + 2])]
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(15))
def test_patches_keep_their_promise_on_a_mangled_file(acme, seed):
    name = (HOST, WEB, SHOP)[seed % 3]
    # Chance alone may break nothing, so every file also loses a phrase that it needs.
    phrase, lost = ("LLM_PROTOCOL_DECISIONS", "I3") if name == SHOP else ("lossy", "P7")
    broken = mangled(acme.text(name), random.Random(seed)).replace(phrase, "other")

    def rules():
        return {finding["rule"] for finding in acme.report("--repo", name)["findings"]}

    acme.write(name, broken)
    findings = acme.report("--repo", name)["findings"]
    invariants = [each for each in findings if each["rule"][-1].isdigit()]
    before = {finding["rule"] for finding in findings}
    assert all(each["patch"] or "decide" in each["message"] for each in invariants)
    patched = [finding for finding in invariants if finding["patch"]]
    assert before & {f"protocol/{lost}", "protocol/corrupt"}
    assert patched or "protocol/corrupt" in before
    for finding in patched:
        acme[name].apply(finding["patch"])
        assert rules() <= before - {finding["rule"]}
        acme.write(name, broken)
    if patched:
        acme.mend(name)
        assert rules() <= before - {finding["rule"] for finding in patched}

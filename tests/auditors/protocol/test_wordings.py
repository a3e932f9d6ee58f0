"""Wordings that mean the same get the same result."""

import pytest

from tests.auditors.protocol.workspace import HOST, REGISTRY, SHOP, WEB, failing

COUNT = "The first `[LOADED_DOCS]` line then counts 4 files."


@pytest.mark.parametrize(
    "wording",
    [
        "Expected `[LOADED_DOCS]` count on the first response: {}",
        "Expected first-response count: {}.",
        "The first reply reports LOADED_DOCS with a count of **{}**.",
        "`[LOADED_DOCS]` must list this file and the 3 files above, {} files in total.",
        "You start at `[LOADED_DOCS: 1 files]`, and then show `[LOADED_DOCS: {} files]`.",
        "`[LOADED_DOCS]`: 5 files for inherit repos, {} files for primary repos.",
        "`[LOADED_DOCS]` counts: inherit 5, primary {}.",
    ],
)
def test_a_stated_count_is_found_among_other_numbers(acme, wording):
    acme.edit(WEB, COUNT, wording.format(7))
    assert acme.unusual() == failing(WEB, "C4")
    acme.mend(WEB)
    assert wording.format(4) in acme.text(WEB)
    assert acme.unusual() == {}


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (SHOP, "the AI Agent Core Protocol", "the [AI Agent Core Protocol](../Acme.Core)"),
        (SHOP, "The shop front.", "1. **Explicit consent for deploys.** Ask first."),
        (SHOP, "The shop front.", '`@repo { name = "x" }` is how the block starts.'),
        (WEB, "../Acme.Core/.github/LLM", "<Acme.Core>/.github/LLM"),
        (WEB, "../Acme.Core/.github/LLM", "Acme.Core:.github/LLM"),
        (WEB, COUNT, "`[LOADED_DOCS: 4 files]` has this one and the skills (3 files total)."),
        (WEB, "POLICY (ANTI-LOOP):**", "POLICY** (ANTI-LOOP):"),
    ],
)
def test_layout_and_local_text_are_no_failure(acme, name, old, new):
    acme.edit(name, old, new)
    assert acme.report()["findings"] == []


def test_a_block_may_follow_other_words_on_its_line(acme):
    block = acme.text(WEB).split("\n\n")[2]
    acme.edit(WEB, block, "Identity: " + " ".join(block.split()))
    assert acme.report()["findings"] == []


def test_a_registered_repository_in_another_place_is_not_called_unregistered(acme):
    acme.edit(HOST, "../Acme.Shop", "H:/Source/Acme.Shop", REGISTRY)
    notes = " ".join(acme.report()["notes"])
    assert "may belong to Acme.Shop; `--workspace`" in notes
    assert "Unregistered" not in notes

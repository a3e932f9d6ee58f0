"""The commands and the snippets of docs/protocol.md work."""

import re
import shlex

from tests.auditors.protocol.workspace import SHOP
from tests.support import ROOT, trueup

PAGE = (ROOT / "docs/protocol.md").read_text(encoding="utf-8")


def snippets(language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGE)


def test_the_first_commands_pass():
    for line in snippets("sh")[0].splitlines():
        result = trueup("-C", ROOT, *shlex.split(line)[1:])
        assert (result.status, result.err) == (0, "")
        assert "0 failures detected" in result.out
        assert "MISSING" not in result.out


def test_the_two_registries_say_the_same(acme):
    acme.host.write({"a.md": snippets("markdown")[0], "b.yml": snippets("yaml")[0]})
    first, second = (acme.report("--registry", name) for name in ("a.md", "b.yml"))
    assert first["matrix"] == second["matrix"]
    assert [(f["repo"], f["rule"]) for f in first["findings"]] == [(SHOP, "protocol/C3")]


def test_the_pack_and_the_configuration_work_in_a_member(fleet):
    configuration, _, pack = snippets("toml")
    fleet.host.write({"pack.toml": pack})
    fleet["api"].write({"trueup.toml": configuration})
    fleet.edit("api", "make test", "pytest")
    assert fleet["api"].found("check", "--only", "protocol") == [("testing", "make test")]

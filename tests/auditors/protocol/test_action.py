"""In the Action, which sets a boundary and asks for an overview."""

from tests.auditors.protocol.workspace import HOST, IDS, SHOP, WEB
from trueup.engine.policy import Request
from trueup.engine.run import run
from trueup.repo.repository import Repository


def audit(folder, boundary):
    options = {"workspace_boundary": str(boundary), "overview": True}
    return run(Repository.open(str(folder)).whole(), Request(("protocol",), options=options))


def test_no_registered_folder_outside_the_workspace_is_read(acme):
    acme.under_git(HOST)
    acme.edit(WEB, "lossy", "short")
    assert [finding.repo for finding in audit(acme.host.path, acme.path).findings] == [WEB]
    (acme.host.path / WEB).symlink_to(acme[WEB].path)
    inside = audit(acme.host.path, acme.host.path)
    assert inside.findings == ()
    assert WEB in inside.notes[0]


def test_a_registry_is_looked_for_only_inside_the_workspace(acme):
    acme.under_git(SHOP, HOST)
    acme.edit(SHOP, "defined in Acme.Core", "defined in Acme.Base")
    shop = acme[SHOP].path
    alone = audit(shop, shop)
    assert alone.findings == ()
    assert any("I1" in note for note in alone.notes)
    acme.host.path.rename(shop / HOST)
    assert [finding.rule for finding in audit(shop, shop).findings] == ["protocol/I1"]


def test_the_job_summary_gets_the_table(acme):
    acme.under_git(HOST)
    acme.edit(WEB, "lossy", "short")
    primary, inherit = audit(acme.host.path, acme.path).sections
    assert primary.header == inherit.header == ("Repository", *IDS)
    assert (len(primary.rows), len(inherit.rows)) == (5, 3)
    assert primary.lines == ("Acme.Web fails P7.",)

"""What is recorded, noticed and read around brands and blocks."""

import pytest
from sqlalchemy import select

from pipeline.authoring.publishing.candidates import Candidate
from pipeline.models.access import AuditEntry
from templates_store.base.errors import Conflict
from templates_store.rendering.digests.words import DigestWords
from templates_store.store.block_uses import block_uses
from templates_store.store.drafts import written_locales
from templates_store.store.versions import live_copies
from tests.caller import email


def test_a_brand_saved_during_a_templates_check_is_noticed(site):
    key = site.draft(email("From {{ brand.name }}"))
    for name in ("Run", "Walk"):
        with site.db.read() as conn:
            candidate = Candidate.of(conn, key, "draft")
        site.ok("PUT", "/brands/run", {"name": name})
        with pytest.raises(Conflict, match="The brand run changed"), site.db.write() as conn:
            candidate.make_live(conn, "eva", "", as_admin=True)
    editor = site.staff("editor")
    editor.fill("/admin/blocks/new", key="promo", name="Promo", body="<p>One</p>")
    editor.fill("/admin/blocks/edit/promo", "/edit/promo", body="<p>Two</p>")
    editor.fill("/admin/blocks/edit/promo", "/remove")
    with site.db.read() as conn:
        actions = conn.scalars(select(AuditEntry.action).order_by(AuditEntry.at, AuditEntry.id)).all()
    expected = ["brand_added", "brand_published", "shared_added", "shared_changed", "shared_deleted"]
    assert [each for each in actions if each.startswith(("brand", "shared"))] == expected


@pytest.mark.both_databases
def test_the_database_picks_out_the_drafts_and_locales_for_the_blocks_screen(site):
    spaced = site.draft(email("Hi", '<p>Hi</p>{{ block( "promo" ) }}', format="rich"))
    live = site.template(email("Hi", "<p>A block of text</p>", format="rich"))
    with site.db.read() as conn:
        assert [(use.kind, use.key) for use in block_uses(conn)["promo"]] == [("draft", spaced)]
        assert written_locales(conn) == ["en"]
        assert list(live_copies(conn)[live].layouts) == ["default"]


def test_the_built_in_digest_speaks_the_footers_languages():
    assert DigestWords.for_reader("iw-IL", "en").heading(3) == "התראות חדשות: 3"
    assert DigestWords.for_reader("ja", "en").heading(3) == "3 new notifications"

"""The image library and the blocks' screen, where they depend on the browser."""

from playwright.sync_api import expect

from tests.browser.axe import assert_accessible
from tests.caller import email
from tests.pictures import picture

GIVE = """(element, [kind, files]) => {
  const transfer = new DataTransfer();
  for (const [name, bytes] of files) transfer.items.add(new File([new Uint8Array(bytes)], name));
  const options = { bubbles: true, cancelable: true, dataTransfer: transfer, clipboardData: transfer };
  element.dispatchEvent(kind === "drop" ? new DragEvent(kind, options) : new ClipboardEvent(kind, options));
}"""


def give(place, kind, files):
    """Drops or pastes files, by name."""
    place.evaluate(GIVE, [kind, [[name, list(content)] for name, content in files.items()]])


def test_images_are_dropped_pasted_and_reused_as_a_logo(live, log_in):
    page = log_in("editor")
    page.goto(f"{live.url}/admin/images/")
    give(page.locator(".drop"), "drop", {"bad.svg": b"<svg/>", "red.png": picture(size=(31, 20))})
    expect(page.get_by_role("alert")).to_contain_text("“bad.svg” is an SVG")
    page.get_by_role("link", name="Show the library").click()
    expect(page.get_by_role("link", name="red.png")).to_contain_text("31 × 20")

    lines = {"footer": "Tea Room Ltd\nVAT CZ123", "postal_address": "Dlouhá 12\nPraha"}
    live.ok("PUT", "/brands/default", lines)
    page.goto(f"{live.url}/admin/brands/edit/default")
    logo = page.frame_locator("iframe[name=preview]").locator("img")
    give(page.locator(".drop"), "paste", {"blue.png": picture(colour="blue", size=(32, 20))})
    expect(logo).to_have_js_property("naturalWidth", 32)
    page.get_by_role("button", name="Choose an image").click()
    page.get_by_label("Find an image by name").fill("RED")
    expect(page.get_by_role("button", name="blue.png")).to_be_hidden()
    assert_accessible(page)
    page.get_by_role("button", name="red.png").click()
    expect(logo).to_have_js_property("naturalWidth", 31)
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved")).to_be_visible()
    assert lines.items() <= live.ok("GET", "/brands/default").items()
    page.goto(f"{live.url}/admin/images/")
    page.get_by_role("link", name="red.png").click()
    expect(page.get_by_text("It cannot be deleted")).to_be_visible()


def test_a_block_is_written_and_translated_in_the_visual_editor(live, log_in):
    page = log_in("editor")
    # A plain text area has the same name until the page's script has drawn the editor.
    drawn = page.locator("[contenteditable]")
    page.goto(f"{live.url}/admin/blocks/new")
    page.get_by_label("Name", exact=True).fill("Promo")
    page.get_by_label("Key").fill("promo")
    page.get_by_role("textbox", name="Content").and_(drawn).fill("Sale for ")
    page.get_by_role("button", name="Variable").click()
    page.keyboard.type("recipient.name\n")
    expect(page.frame_locator("iframe[name=preview]").get_by_text("Sale for Eva Nováková")).to_be_visible()
    page.get_by_role("button", name="Save").click()

    page.get_by_role("button", name="Add a language").click()
    page.get_by_role("textbox", name="Language").fill("cs")
    page.get_by_role("button", name="Translate").click()
    expect(page.get_by_role("textbox", name="English")).to_contain_text("Sale for")
    page.get_by_role("textbox", name="Czech").and_(drawn).fill("Sleva")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("leaves out recipient.name")).to_be_visible()
    key = live.draft(content={"en": email(), "cs": email(body='{{ block("promo") }}')})
    assert live.ok("POST", f"/templates/{key}/preview", {"locale": "cs"})["text"].strip() == "Sleva"

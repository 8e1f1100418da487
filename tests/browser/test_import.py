from io import BytesIO
from pathlib import Path

from openpyxl import load_workbook
from playwright.sync_api import expect

from pipeline.recipients.topics import count_members
from tests.browser.axe import assert_accessible
from tests.pipeline.imports.files import workbook

CUSTOMERS = (
    ["Zákazníci – prosinec"],
    [],
    ["Číslo zákazníka", "Jméno", "Příjmení", "E-mailová adresa", "Mobil", "Řeč", "Město"],
    [1001, "Šárka", "Černá", "sarka@example.com", 601123456, "cs", "Žďár"],
    [1002, "Jiří", "Dvořák", "jiri@example", None, "cs", "Brno"],
    [1003, "Eva", "Svobodová", None, None, None, None],
)


def test_an_editor_imports_a_czech_excel_file(live, log_in, tmp_path):
    live.ok("PUT", "/recipients/1003", {"email": "eva@example.com", "name": "Eva Nováková"})
    (tmp_path / "zákazníci.xlsx").write_bytes(workbook(*CUSTOMERS))
    page = log_in("editor")
    page.goto(f"{live.url}/admin/imports/?topic=novinky")
    assert_accessible(page)
    page.get_by_label("File CSV or Excel").set_input_files(tmp_path / "zákazníci.xlsx")
    page.get_by_role("button", name="Upload").click()

    expect(page.get_by_label("Číslo zákazníka")).to_have_value("id")
    page.get_by_label("Řeč").select_option(label="Language")
    page.get_by_label("Phone numbers without").select_option("CZ")
    assert_accessible(page)
    page.get_by_role("button", name="Preview").click()

    confirm = page.get_by_role("button", name="Import 2 rows")
    expect(confirm).to_be_visible()
    expect(page.locator(".tile strong")).to_have_text(["1", "1", "0", "1"])
    assert live.api("GET", "/recipients/1001").status_code == 404
    assert_accessible(page)
    confirm.click()

    expect(page.get_by_text("Imported 2 rows.")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download 1 refused row").click()
    assert download.value.suggested_filename == "zákazníci-refused.xlsx"
    assert load_workbook(BytesIO(Path(download.value.path()).read_bytes())).active["A2"].value == "5"
    sarka, eva = (live.ok("GET", f"/recipients/{each}") for each in (1001, 1003))
    assert (sarka["name"], sarka["phone"], sarka["locale"]) == ("Šárka Černá", "+420601123456", "cs")
    assert sarka["attributes"]["mesto"] == "Žďár"
    assert (eva["name"], eva["email"]) == ("Eva Svobodová", "eva@example.com")
    with live.db.read() as conn:
        assert count_members(conn, "novinky") == 2

import io
import zipfile

import pytest

from templates_store.base.errors import TooLarge
from templates_store.translations import plan, xlsx
from templates_store.translations.entries import Returned, ReturnedFile, TranslationEntry, mark_of
from templates_store.translations.workload import excess


def test_changed_texts_are_bounded_in_number_length_and_code():
    tag = "{{ '" + "}}" * 62_496 + "' }}"
    assert excess(["Ahoj"] * 5000, []) is excess(["a" * 4_000_000], []) is excess([f"Hi {tag}"], [tag]) is None
    assert excess(["Ahoj"] * 5001, []) == "5,000 texts"
    assert excess(["a" * 4_000_000], ["a"]) == "4,000,000 characters"
    assert excess([tag, "{{"], [tag]) == "250,000 characters inside tags"


def test_a_file_that_changes_too_much_is_refused_unchecked_and_untouched_rows_do_not_count(site, monkeypatch):
    unit, long = f"template:{site.draft()}:email.body", "{{ '" + "a" * 250_000 + "' }}"
    monkeypatch.delattr(plan, "compare")
    with site.db.read() as conn:
        changed, untouched = (
            plan.plan_import(conn, ReturnedFile("cs.po", "cs", [Returned("line 1", unit, "Hi", long, mark)]))
            for mark in ("", mark_of(long))
        )
    assert "cs.po changes more than the limit of 250,000 characters inside tags" in changed.errors[0]
    assert (untouched.errors, untouched.unchanged) == ([], 1)


def test_a_workbook_is_bounded_in_elements_and_in_the_text_of_its_cells():
    entry = TranslationEntry("phrase:a:other", "A", "Hi", "Ahoj", "current")
    file = io.BytesIO(xlsx.write("cs", [entry]))
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/more.xml", "<c/>" * 1_000_000)
    with pytest.raises(TooLarge, match="1,000,000 XML elements"):
        xlsx.read("cs.xlsx", file.getvalue())

    source, shared = zipfile.ZipFile(io.BytesIO(xlsx.write("cs", []))), io.BytesIO()
    kind = "application/vnd.openxmlformats-officedocument.spreadsheetml.sharedStrings+xml"
    space = 'xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"'
    rows = '<row><c t="s"><v>0</v></c></row>' * 33
    parts = {name: source.read(name).decode() for name in source.namelist()}
    parts["[Content_Types].xml"] = parts["[Content_Types].xml"].replace(
        "<Override", f'<Override PartName="/xl/texts.xml" ContentType="{kind}"/><Override', 1
    )
    parts["xl/texts.xml"] = f"<sst {space}><si><t>{'a' * 2**20}</t></si></sst>"
    parts["xl/worksheets/sheet1.xml"] = f"<worksheet {space}><sheetData>{rows}</sheetData></worksheet>"
    with zipfile.ZipFile(shared, "w") as archive:
        for name, text in parts.items():
            archive.writestr(name, text)
    with pytest.raises(TooLarge, match="limit of 32 MB"):
        xlsx.read("cs.xlsx", shared.getvalue())

"""Limits on files: lists, images, templates, translations and bounce mail."""

import io
import json
import zipfile
from pathlib import Path

from openpyxl import Workbook
from PIL import Image
from werkzeug.datastructures import FileStorage

from dashboard.admin.content.translation_files import keep_upload
from pipeline.imports.sheets import open_sheet
from templates_store.base.errors import Invalid
from templates_store.files.folder import parse_files, read_files
from templates_store.translations import xlsx
from templates_store.translations.entries import Returned, ReturnedFile, TranslationEntry, entries_for
from templates_store.translations.plan import plan_import
from tests.bench.limits.trying import KB, MB, Limit, sent, text
from tests.caller import email
from tests.pictures import picture, saved

TEMPLATE = 'schema = 1\n[content.en.email]\nsubject = "Hi"\nbody = "Hi"\n#'
HEADER = ["ID", "Source", "Translation (cs)"]


def in_a_folder(site, texts):
    folder = Path(site.settings["data_dir"], "files")
    (folder / "templates").mkdir(parents=True)
    for number, content in enumerate(texts):
        (folder / "templates" / f"t{number}.toml").write_text(content)
    return read_files(folder)


def template_file(site, size):
    parse_files(in_a_folder(site, [TEMPLATE.ljust(size, "-")]), "https://example.com")


def template_folder(site, size):
    in_a_folder(
        site, (TEMPLATE.ljust(min(size - done, 16 * MB), "-")[: size - done] for done in range(0, size, 16 * MB))
    )


def template_request(size):
    return json.dumps({"files": {"templates/a.toml": TEMPLATE}, "dry_run": True}).ljust(size).encode()


def bounce_mail(size):
    return (b"Subject: Failure\n\n" + b"550 no such user\n" * (size // 16))[:size]


def a_list(content_of):
    def read(site, size):
        with open_sheet(io.BytesIO(content_of(size))) as sheet:
            if problem := next(sheet.rows()).problem:
                raise Invalid(problem)

    return read


def long_list(size):
    return (b"email,note\n" + (b"eva@example.com," + b"x" * KB + b"\n") * (size // KB))[:size]


def workbook(rows, unpacked=0, elements=0):
    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        parts = b"".join(map(archive.read, archive.namelist()))
        archive.writestr("picture", bytes(max(unpacked - len(parts), 0)))
        archive.writestr("more.xml", "<a/>" * (elements - parts.count(b"<") + parts.count(b"</")))
    return file.getvalue()


def image(content_of):
    return sent("POST", "/images?name=a", content_of)


def animation(frames, size):
    first, *more = (Image.new("P", size, number % 2) for number in range(frames))
    for each in (first, *more):
        each.putpalette([0, 0, 0, 255, 255, 255])
    return saved(first, "GIF", save_all=True, append_images=more)


def translator_file(site, size):
    row = f"a,Hi,{text(30_000)}\n"
    content = (",".join(HEADER) + "\n" + row * (size // len(row))).ljust(size, "\n")
    with site.app.test_request_context():
        keep_upload(FileStorage(io.BytesIO(content.encode()), "cs.csv"))


def translator_workbook(content_of):
    return lambda site, size: xlsx.read("cs.xlsx", content_of(size))


def changing(texts_of):
    def planned(site, size):
        texts = texts_of(size)
        note = {"title": "Hi", "body": "Hi", "url": "https://example.com/"}
        for _ in range(len(texts) // 12 + 1):
            site.draft(email("Hi", text="Hi", preheader="Hi") | dict.fromkeys(("inapp", "push", "chat"), note))
        with site.db.read() as conn:
            entries = list(entries_for(conn, "cs"))
            assert len(entries) >= len(texts)
            rows = [Returned("row 2", each.id, each.source, new) for each, new in zip(entries, texts, strict=False)]
            for error in plan_import(conn, ReturnedFile("cs.csv", "cs", rows)).errors:
                raise Invalid(error)

    return planned


def densest_tags(size):
    """A list of numbers has the most to compile in the fewest characters."""
    return ["{{[" + "1," * 12_497 + "]}}"] * 9 + ["{{'" + "a" * (size - 225_006) + "'}}"]


def exported_cell(site, size):
    xlsx.write("cs", [TranslationEntry("phrase:a:other", "A", text(size), "", "missing")])


LIMITS = [
    Limit("a template file", 20 * MB, template_file, "20 MB"),
    Limit("template files in a folder", 10_000, lambda site, n: in_a_folder(site, [TEMPLATE] * n), is_slow=True),
    Limit("a folder of templates", 512 * MB, template_folder, "512 MB", is_slow=True),
    Limit("a request with template files", 64 * MB, sent("POST", "/template-files", template_request), "64 MB"),
    Limit("a bounce mail", 25 * MB, sent("POST", "/bounce-mail", bounce_mail), "25 MB"),
    Limit("a list", 200 * MB, a_list(long_list), "200 MB", is_slow=True),
    Limit("a list's rows", 2_000_000, a_list(lambda n: b"email\n" + b"eva@example.com\n" * n), is_slow=True),
    Limit(
        "a list's columns",
        500,
        a_list(lambda n: b"email" + b"".join(b",c%d" % k for k in range(n - 1)) + b"\na@b.cz\n"),
    ),
    Limit(
        "a list's row", 128 * KB, a_list(lambda n: b"email,note\n" + b"a@b.cz,".ljust(n - 1, b"x") + b"\n"), "128 KB"
    ),
    Limit("a list unpacked", 400 * MB, a_list(lambda n: workbook([["email"], ["a@b.cz"]], n)), "400 MB", is_slow=True),
    Limit("an image", 10 * MB, image(lambda n: picture().ljust(n, b"\0")), "10 MB"),
    Limit("an image's rows of 8,000 pixels", 5000, image(lambda n: picture(size=(8000, n))), "40 million"),
    Limit("an animation's frames", 1000, image(lambda n: animation(n, (2, 2)))),
    Limit("an animation's megapixels", 100, image(lambda n: animation(n, (1000, 1000))), "100 million", is_slow=True),
    Limit("a translator's file", 4 * MB, translator_file, "4 MB"),
    Limit("a translator's rows", 20_000, translator_workbook(lambda n: workbook([HEADER, *[["a", "Hi", "Ahoj"]] * n]))),
    Limit("a translator's workbook unpacked", 32 * MB, translator_workbook(lambda n: workbook([HEADER], n)), "32 MB"),
    Limit("its XML elements", 1_000_000, translator_workbook(lambda n: workbook([HEADER], elements=n))),
    Limit("an exported cell", 32_767, exported_cell),
    Limit("texts that a translator changes", 5000, changing(lambda n: [f"Ahoj {k}" for k in range(n)]), is_slow=True),
    Limit("their characters", 4_000_000, changing(lambda n: [text(10**6)] * 3 + [text(n - 3 * 10**6)])),
    Limit("their characters inside tags", 250_000, changing(densest_tags)),
]

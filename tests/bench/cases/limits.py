"""Each stated limit of size, at the limit and one past it, in a process whose memory and processor time are capped."""

import base64
import io
import json
import multiprocessing
import resource
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from functools import reduce
from pathlib import Path

from openpyxl import Workbook

from pipeline.imports.sheets import open_sheet
from templates_store.base.errors import Invalid, UserError
from templates_store.files.folder import parse_files, read_files
from templates_store.translations import xlsx
from tests.caller import email
from tests.site import Site

KB, MB = 2**10, 2**20
MOST_BYTES, MOST_SECONDS = 1024 * MB, 120


def call(site, method, path, body):
    reply = site.api(method, path, body)
    assert reply.status_code < 500, reply.text
    if reply.status_code >= 400:
        raise Invalid(reply.json["message"])


def event(site, **fields):
    call(site, "POST", "/events", {"template": "plain", "to": ["eva"]} | fields)


def publish(site, english=None, **document):
    call(site, "PUT", "/templates/tried", {"content": {"en": english}} | document)
    call(site, "POST", "/templates/tried/publish", {})


def words(size):
    return ("word " * size)[:size]


def request_bytes(site, size):
    call(site, "POST", "/events", json.dumps({"template": "plain", "to": ["eva"]}).ljust(size).encode())


def people_in_an_event(site, size):
    event(site, to=[{"id": n, "email": f"p{n}@example.com"} for n in range(size)])


def people_left_out(site, size):
    event(site, **{"except": list(range(size))})


def people_joining_a_topic(site, size):
    call(site, "POST", "/topics/all/members", {"recipients": list(range(size))})


def references(site, size):
    event(site, references=list(range(size)))


def characters_of_an_id(site, size):
    event(site, to=["x" * size])


def data_bytes(site, size):
    event(site, data={"a": "x" * (size - len('{"a":""}'))})


def attachment_bytes(site, size):
    file = {"name": "a.pdf", "content_type": "application/pdf", "content": base64.b64encode(bytes(size)).decode()}
    event(site, attachments=[file])


def data_depth(site, size):
    event(site, data=reduce(lambda inner, _: {"a": inner}, range(size), 1))


def attribute_bytes(site, size):
    call(site, "PUT", "/recipients/eva", {"attributes": {"a": "x" * (size - len('{"a": ""}'))}})


def field_bytes(site, size):
    publish(site, email(body=words(size)))


def field_tags(site, size):
    publish(site, email(body="{{ recipient.name }} " * size))


def markup_depth(site, size):
    publish(site, email(body=f"{'<blockquote>' * size}Hi{'</blockquote>' * size}", format="rich"))


def locales(site, size):
    tags = ["en", *(f"en-{n + 100}" for n in range(size - 1))]
    publish(site, content=dict.fromkeys(tags, email()))


def template_file_bytes(site, size):
    text = 'schema = 1\n[content.en.email]\nsubject = "Hi"\nbody = "Hi"\n#'
    folder = Path(site.settings["data_dir"], "files")
    (folder / "templates").mkdir(parents=True, exist_ok=True)
    (folder / "templates" / "big.toml").write_text(text.ljust(size, "-"))
    parse_files(read_files(folder), "https://example.com")


def bounce_mail_bytes(site, size):
    call(site, "POST", "/bounce-mail", (b"Subject: Failure\n\n" + b"550 no such user\n" * (size // 16))[:size])


def read_list(content):
    with open_sheet(io.BytesIO(content)) as sheet:
        if problem := next(sheet.rows()).problem:
            raise Invalid(problem)


def list_bytes(site, size):
    row = b"eva@example.com," + b"x" * KB + b"\n"
    read_list((b"email,note\n" + row * (size // KB))[:size])


def list_rows(site, size):
    read_list(b"email\n" + b"eva@example.com\n" * size)


def list_columns(site, size):
    read_list(b"email" + b"".join(b",c%d" % n for n in range(size - 1)) + b"\neva@example.com\n")


def list_row_bytes(site, size):
    read_list(b"email,note\n" + b"eva@example.com,".ljust(size - 1, b"x") + b"\n")


def workbook(rows, unpacked=0):
    book, file = Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in rows:
        sheet.append(row)
    book.save(file)
    with zipfile.ZipFile(file, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("picture", bytes(max(unpacked - sum(each.file_size for each in archive.infolist()), 0)))
    return file.getvalue()


def list_workbook_unpacked(site, size):
    read_list(workbook([["email"], ["eva@example.com"]], size))


def translation_rows(site, size):
    rows = ([f"phrase:p{n}:other", "Hello", "Ahoj"] for n in range(size))
    xlsx.read("cs.xlsx", workbook([["ID", "Source", "Translation (cs)"], *rows]))


LIMITS = {
    request_bytes: 5 * MB,
    people_in_an_event: 10_000,
    people_left_out: 10_000,
    people_joining_a_topic: 10_000,
    references: 10,
    characters_of_an_id: 255,
    data_bytes: 256 * KB,
    attachment_bytes: 10 * MB,
    data_depth: 32,
    attribute_bytes: 64 * KB,
    field_bytes: MB,
    field_tags: 5000,
    markup_depth: 100,
    locales: 100,
    template_file_bytes: 20 * MB,
    bounce_mail_bytes: 25 * MB,
    list_bytes: 200 * MB,
    list_rows: 2_000_000,
    list_columns: 500,
    list_row_bytes: 128 * KB,
    list_workbook_unpacked: 400 * MB,
    translation_rows: 20_000,
}
SLOW = {list_bytes, list_rows, list_workbook_unpacked}


def attempt(settings, action, size):
    """The refusal's words, if any, and the seconds it took, the making of the input included."""
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (MOST_SECONDS, MOST_SECONDS))
    site = Site(**settings)
    site.ok("GET", "/templates/plain")
    began = time.perf_counter()
    try:
        action(site, size)
    except UserError as refusal:
        return str(refusal), time.perf_counter() - began
    return None, time.perf_counter() - began


def run(bench):
    site = bench.site("sqlite")
    site.template(key="plain")
    site.service.close()

    def capped(action, size):
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as child:
            return child.submit(attempt, site.settings, action, size).result()

    for action, limit in LIMITS.items():
        if bench.full or action not in SLOW:
            (at, taking), (past, refusing) = capped(action, limit), capped(action, limit + 1)
            figures = f"{at or 'taken'} in {taking:.1f} s; one more in {refusing:.1f} s: {past or 'taken'}"
            name = f"{action.__name__.replace('_', ' ')}, {limit:,}"
            bench.report(name, figures, "taken, then refused", at is None and past is not None)

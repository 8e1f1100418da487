"""The routes behind `zvonek templates export` and `import` with `--url`."""

from base64 import b64encode

from apiflask import APIBlueprint
from pydantic import Base64Bytes, Field

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import actor, service
from pipeline.authoring.promotion.report import ImportOptions, ImportReport
from pipeline.authoring.promotion.transfer import export_all, import_files
from templates_store.files.folder import BODY_LIMIT, MOST_FILES
from templates_store.files.images import Files

api = APIBlueprint("template_files_api", __name__, tag="Templates")


class ExportQuery(Input):
    live: bool = Field(False, description="What is published, in place of the drafts.")


class TemplateFiles(Output):
    files: dict[str, str] = Field(description="The text of each TOML file, by its path in the folder.")
    images: dict[str, str] = Field(description="Each image in base64, by its path in the folder.")


class TemplateFilesImport(ImportOptions):
    files: dict[str, str] = Field(min_length=1, max_length=MOST_FILES, description="As the export gives them.")
    images: dict[str, Base64Bytes] = Field({}, max_length=MOST_FILES)


@api.get("/template-files")
@scope(api, "read")
@api.input(ExportQuery, location="query", arg_name="query")
@api.output(TemplateFiles)
def export_template_files(query: ExportQuery) -> TemplateFiles:
    """Export the templates, with all that they need, as files"""
    with service().db.read() as conn:
        found = export_all(conn, live=query.live, most_bytes=BODY_LIMIT * 3 // 4)
    images = {path: b64encode(content).decode() for path, content in found.images.items()}
    return TemplateFiles(files=dict(found.texts), images=images)


@api.post("/template-files")
@scope(api, "manage", BODY_LIMIT)
@api.input(TemplateFilesImport, arg_name="given")
@api.output(ImportReport)
def import_template_files(given: TemplateFilesImport) -> ImportReport:
    """Import template files

    All of them, or nothing. The body may have 64 MB. With `keep_edits`, something that has changed on both sides is a
    409, except in a dry run, which lists it as a `conflict`.
    """
    return import_files(service(), Files(given.files, given.images), given, actor())

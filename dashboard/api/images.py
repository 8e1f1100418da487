"""`POST /images`."""

from apiflask import APIBlueprint
from flask import request
from pydantic import Field

from dashboard.api.common import Input, Output, scope
from dashboard.web.context import actor, service
from pipeline.authoring.images import upload
from templates_store.images.opening import BYTES_LIMIT

api = APIBlueprint("images_api", __name__, tag="Templates")


class ImageQuery(Input):
    name: str = Field("", description="What the library calls it, such as the file's name.")


class ImageOut(Output):
    url: str = Field(description="Public, and never changes.")
    width: int
    height: int


@api.post("/images")
@scope(api, "manage", BYTES_LIMIT, takes_file=True)
@api.input(ImageQuery, location="query", arg_name="query")
@api.output(ImageOut)
def upload_image(query: ImageQuery) -> ImageOut:
    """Add an image to the library

    The body is the file: a PNG, JPEG, GIF, WebP, AVIF, TIFF or BMP of up to 10 MB and 40 million pixels. It is turned
    upright, stripped of its metadata and scaled for mail. The same file gives the same URL again.
    """
    image = upload(service(), request.get_data(), query.name, request.mimetype, actor(), by_app=True)
    return ImageOut(url=service().public_url + image.path, width=image.width, height=image.height)

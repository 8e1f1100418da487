"""Serves the OpenAPI document and its reference page."""

from typing import cast

from apiflask import APIFlask
from flask import Blueprint, Response, current_app, jsonify, render_template
from flask.blueprints import BlueprintSetupState

from dashboard.api.openapi import finish
from dashboard.web import guards
from templates_store.base.orm import Json

pages = Blueprint("api_docs", __name__)


@pages.record_once
def _add_processor(state: BlueprintSetupState) -> None:
    cast(APIFlask, state.app).spec_processor(lambda document: finish(cast(Json, document)))


@pages.get("/openapi.json")
@pages.get("/api/v1/openapi.json")
@guards.public("describes the API and holds no data")
def openapi() -> Response:
    return jsonify(cast(APIFlask, current_app).spec)


@pages.get("/docs")
@pages.get("/api/v1/docs")
@guards.public("describes the API and holds no data")
def docs() -> str:
    return render_template("api_docs.html")

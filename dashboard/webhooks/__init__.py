"""Serves `/webhooks/<provider>` for every provider that has a webhook."""

from flask import Blueprint, Flask, Response, abort, request

from dashboard.web.context import service
from dashboard.web.errors import error_response
from dashboard.web.guards import Guard
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.providers.webhook import Callback, CallbackPutOff, Webhook
from pipeline.tracking.callback_tokens import bind_token
from pipeline.tracking.callbacks import note_callback
from pipeline.tracking.early_receipts import receive_in_turn
from pipeline.tracking.replies import apply_reply


def register(app: Flask) -> None:
    routes = Blueprint("webhooks", __name__, url_prefix="/webhooks")
    for spec in PROVIDER_SPECS.values():
        if spec.webhook:
            _add_route(routes, spec.name, spec.webhook(app.extensions["zvonek"].settings))
    routes.register_error_handler(CallbackPutOff, lambda error: error_response(503, str(error)))
    app.register_blueprint(routes)


def _add_route(routes: Blueprint, provider: str, webhook: Webhook) -> None:
    def check_signature() -> Response | None:
        passed = _is_authentic(provider, webhook, _callback())
        if provider in service().settings.real_providers:
            note_callback(service(), provider, passed)
        if passed:
            return None
        if not webhook.challenge:
            abort(403, webhook.rejection)
        refusal = error_response(401, webhook.rejection)
        refusal.headers["WWW-Authenticate"] = webhook.challenge
        return refusal

    @routes.post(f"/{provider}", endpoint=provider)
    @Guard("signature", check_signature)
    def view() -> Response:
        # Applied before the answer: if that fails, the provider calls again.
        content = webhook.read(_callback())
        receive_in_turn(service(), provider, content.receipts)
        for reply in content.replies:
            with service().db.write() as conn:
                apply_reply(conn, provider, reply)
        media_type, body = webhook.response or (None, "")
        return Response(body, 200 if body else 204, mimetype=media_type)


def _is_authentic(provider: str, webhook: Webhook, callback: Callback) -> bool:
    if not webhook.is_authentic(callback):
        return False
    token = webhook.one_time_token(callback)
    return token is None or bind_token(service().db, provider, token, callback.body)


def _callback() -> Callback:
    url = f"{service().public_url}{request.path}?{request.query_string.decode('latin-1')}"
    headers = {name.lower(): value for name, value in request.headers}
    return Callback(url, request.args, headers, request.get_data())

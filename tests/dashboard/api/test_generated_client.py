"""The OpenAPI document as a generator of clients reads it."""

import importlib
import json
import subprocess
import sys
from io import BytesIO
from pathlib import Path

import httpx
import pytest
from jsonschema_rs import Draft202012Validator

from dashboard.api.examples import EXAMPLES
from tests.pictures import picture

OPERATION_IDS = Path(__file__).with_name("operation_ids.txt")


@pytest.fixture
def document(site):
    return site.app.test_client().get("/api/v1/openapi.json").json


def test_operation_ids_never_change_and_every_example_fits_its_schema(document):
    operations = {
        f"{method.upper()} {path.removeprefix('/api/v1')} {operation['operationId']}": operation
        for path, by_method in document["paths"].items()
        for method, operation in by_method.items()
    }
    assert set(OPERATION_IDS.read_text().splitlines()) == set(operations), "add a new route; never rename one"
    assert len({operation["operationId"] for operation in operations.values()}) == len(operations)

    for name in EXAMPLES:
        for example in document["components"]["schemas"][name]["examples"]:
            root = {"$ref": f"#/components/schemas/{name}", "components": document["components"]}
            Draft202012Validator(root).validate(example)
    assert '"default": null' not in json.dumps(document)


def test_a_generated_client_sends_an_event(site, document, sendgrid, tmp_path, monkeypatch):
    (tmp_path / "openapi.json").write_text(json.dumps(document))
    # The hooks only format the code.
    (tmp_path / "config.json").write_text('{"post_hooks": []}')
    options = "--path openapi.json --config config.json --meta none --output-path zvonek_client --fail-on-warning"
    command = [sys.executable, "-m", "openapi_python_client", "generate", *options.split()]
    generated = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert generated.returncode == 0, generated.stderr[:3000]
    monkeypatch.syspath_prepend(tmp_path)
    package, models, types = (importlib.import_module(f"zvonek_client{part}") for part in ("", ".models", ".types"))
    client = package.AuthenticatedClient(
        "http://localhost", site.key, httpx_args={"transport": httpx.WSGITransport(site.app)}
    )

    def call(operation, *args, **kwargs):
        return importlib.import_module(f"zvonek_client.api.{operation}").sync(*args, client=client, **kwargs)

    template = models.Document.from_dict(document["components"]["schemas"]["Document"]["examples"][0])
    call("templates.write_template", "order-shipped", body=template)
    assert call("templates.publish_template", "order-shipped", body=models.DraftPublication()).version == 1
    eva = models.EventRecipient(id="eva", email="eva@example.com")
    event = models.EventRequest("order-shipped", data=models.JsonObject.from_dict({"order": 42}), to=[eva])
    accepted = call("events.post_event", body=event, idempotency_key="first")
    site.work()

    assert call("events.post_event", body=event, idempotency_key="first") == accepted
    (message,) = call("messages.read_messages", event=accepted.id).items
    assert (message.status, message.recipient) == ("sent", "eva") and len(sendgrid.to("eva@example.com")) == 1
    assert call("messages.read_messages", status=message.status, channel=models.Channel.EMAIL).items == [message]
    assert message.status is models.MessageStatus.SENT
    assert call("templates.read_templates").items[0].key == "order-shipped"
    czechs = models.TopicIn(where=[models.ConditionPart("recipient.locale", models.ConditionPartOp.IS, "cs")])
    assert call("recipients.write_topic", "czechs", body=czechs).where == czechs.where
    assert call("messages.read_message", message.id).content["subject"] == "Order 42 is on its way"
    (refused,) = call("events.post_batch", body=models.Batch([models.BatchEvent("misspelt", to=["eva"])])).items
    assert refused.error.code == "invalid" and isinstance(call("events.read_event", "none"), models.Error)
    assert call("templates.upload_image", body=types.File(BytesIO(picture()))).url.startswith(
        "http://localhost/images/"
    )

"""Examples for the OpenAPI document, by the name of their schema. A test holds each to that schema."""

from templates_store.base.orm import Json

_EVA = {"email": "eva@example.com", "name": "Eva Nováková", "locale": "cs", "timezone": "Europe/Prague"}
_ORDER = {"template": "order-shipped", "data": {"order": 42}}
_EVENT_ID = "evt_0p1q8k3l9s2mdb5v7t4c6hgr0ne2jfau"
_MESSAGE = {
    "id": "msg_0p1q8k3m1a7o4c9d2ru6bt0hvk5ge8ns",
    "event": _EVENT_ID,
    "template": "order-shipped",
    "version": 3,
    "brand": "default",
    "recipient": "eva",
    "channel": "email",
    "address": "eva@example.com",
    "locale": "cs",
    "provider": "sendgrid",
    "provider_id": "W3NyJ0bQT5aB9dK2xLmA7g",
    "status": "delivered",
    "reason": None,
    "detail": None,
    "attempts": 1,
    "created_at": "2027-03-01T09:00:00Z",
    "due_at": "2027-03-01T09:00:00Z",
    "sent_at": "2027-03-01T09:00:01Z",
    **dict.fromkeys(("digest_id", "opened_at", "clicked_at", "read_at")),
}
_NO_TEMPLATE = {
    "code": "invalid",
    "message": "template: no template 'order-shiped' is published",
    "detail": {"template": ["no template 'order-shiped' is published"]},
}
_WELCOME_FILE = 'schema = 1\n[content.en.email]\nsubject = "Welcome"\nbody = "<p>Hello</p>"\n'

EXAMPLES: dict[str, list[Json]] = {
    "Accepted": [{"id": _EVENT_ID}],
    "Advance": [{"by": "3d"}],
    "Batch": [
        {
            "events": [
                {**_ORDER, "to": ["eva"], "idempotency_key": "outbox-1"},
                {**_ORDER, "to": [{"email": "guest@example.com"}], "idempotency_key": "outbox-2"},
            ]
        }
    ],
    "BatchAnswer": [{"items": [{"id": _EVENT_ID}, {"error": _NO_TEMPLATE}]}],
    "CancellationIn": [{"cancel_key": "order-42"}],
    "CategorySettings": [{"texts": {"en": {"name": "Offers", "description": "Twice a month."}}, "opt_in": True}],
    "Document": [
        {
            "name": "Order shipped",
            "category": "orders",
            "sample": {"order": 42},
            "content": {
                "en": {"email": {"subject": "Order {{ data.order }} is on its way", "body": "<p>See you soon.</p>"}}
            },
        }
    ],
    "DraftPublication": [{"note": "Shorter subject"}, {"note": "Try a shorter subject", "share": 20}],
    "Error": [_NO_TEMPLATE],
    "EventRequest": [
        {**_ORDER, "to": [{"id": "eva", **_EVA}], "cancel_key": "order-42"},
        {**_ORDER, "to": [{"email": "guest@example.com"}]},
        {**_ORDER, "topic": "order-42-watchers", "except": ["jan"]},
    ],
    "Finish": [{"keep": "new"}],
    "GoalIn": [{"goal": "subscribed", "recipient": "eva"}],
    "KeyedBrand": [{"name": "Parcel shop", "colour": "#0f766e"}],
    "Members": [{"recipients": ["eva", {"id": "jan", "email": "jan@example.com"}]}],
    "Merge": [{"from": "guest@example.com"}],
    "MessageOut": [_MESSAGE],
    "ReceiptsIn": [{"items": [{"provider_id": "4Xh3Qk1z", "kind": "hard_bounce", "detail": "550 No such user"}]}],
    "ReceiptsOut": [{"matched": 1, "unmatched": 0}],
    "PauseIn": [{"note": "The links in it are wrong"}],
    "PolicyPatch": [{"caps": {"email": [{"count": 5, "per": "1d"}]}}],
    "PreferencesPatch": [{"choices": {"orders": {"email": False}}, "quiet_hours": {"from": "22:00", "to": "07:00"}}],
    "PreviewOf": [{"channel": "email", "locale": "en", "data": {"order": 42}}],
    "Profile": [{**_EVA, "attributes": {"plan": "pro"}}],
    "Question": [{"template": "order-shipped", "recipient": "eva"}],
    "Registration": [{"provider": "fcm", "token": "the-token-that-firebase-gave", "label": "Eva's phone"}],
    "ReplayIn": [{"template": "order-shipped", "since": "2027-03-01T09:00:00Z", "dry_run": True}],
    "Rollback": [{"version": 1, "note": "The new subject was wrong"}],
    "SuppressionIn": [{"reason": "manual", "note": "Asked by phone"}],
    "TemplateFilesImport": [{"files": {"templates/welcome.toml": _WELCOME_FILE}, "publish": True, "keep_edits": True}],
    "TopicIn": [
        {"name": "Pro customers", "where": [{"field": "recipient.attributes.plan", "op": "is", "value": "pro"}]}
    ],
    "WebhookIn": [{"url": "https://shop.example.com/zvonek", "types": ["message.bounced", "preferences.changed"]}],
}

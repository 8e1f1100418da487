"""A forum that reaches people in its app, on their devices, by SMS and in chat. The sample app page is its front."""

from random import Random

from dashboard.demo.cast import PEOPLE, VISITOR
from dashboard.demo.history import ACTOR
from pipeline.authoring import publishing
from pipeline.intake.events import EventRequest
from pipeline.intake.single_calls import accept
from pipeline.providers.webhook import KeywordReply
from pipeline.recipients.devices import Registration, register_device
from pipeline.recipients.profiles import Origin, Person, save_people
from pipeline.runtime.service import Service
from pipeline.tracking.replies import apply_reply
from templates_store.base.orm import Json
from templates_store.documents.document import parse_document

MENTION, PARCEL, REPORTED = "mention", "parcel-ready", "post-reported"
MODERATORS = Person(id="moderators", name="Forum moderators")
EMAIL_AFTER_SECONDS = 30
ROUNDS_PER_EVENT = 20
_CROWD = PEOPLE[:12]
_MENTIONS = (
    ("Priya", "Trail map for the autumn hike", "Could you check the second stage? It looks steep."),
    ("Tomáš", "Who has a spare tent?", "I think you lent yours to Liam last year."),
    ("Grace", "Photos from Sněžka", "That sunrise shot is yours, isn't it?"),
    ("Omar", "Train times on Saturday", "The 6:52 works if you can make it."),
)


def _mention(title: str, button: str) -> Json:
    notice = {"title": title, "body": "{{ data.excerpt }}", "url": "{{ data.url }}"}
    body = f'<p>{{{{ data.excerpt }}}}</p><p><a href="{{{{ data.url }}}}">{button}</a></p>'
    return {"inapp": notice, "email": {"subject": title, "body": body}}


def _reported(title: str) -> Json:
    return {"chat": {"title": title, "body": "{{ data.excerpt }}", "url": "{{ data.url }}"}}


def _parcel(title: str, body: str, **for_the_app: object) -> Json:
    return {
        "push": {"title": title, "body": body, **for_the_app},
        "sms": {"body": f"{title}. {body}"},
        "email": {"subject": title, "body": f"<p>{body}</p>"},
    }


def _data(service: Service, number: int) -> Json:
    author, thread, excerpt = _MENTIONS[number % len(_MENTIONS)]
    return {"author": author, "thread": thread, "excerpt": excerpt, "url": f"{service.public_url}/demo/app"}


def _documents(service: Service) -> dict[str, Json]:
    later = {"channel": "email", "after": f"{EMAIL_AFTER_SECONDS}s", "unless_read": True}
    mention = {
        "name": "Mention",
        "category": "comments",
        "sample": _data(service, 0),
        "channels": [{"channel": "inapp"}, later],
        "content": {
            "en": _mention("{{ data.author }} mentioned you in “{{ data.thread }}”", "See the thread"),
            "cs": _mention("{{ data.author }} vás zmiňuje ve vlákně „{{ data.thread }}“", "Zobrazit vlákno"),
        },
    }
    parcel = {
        "name": "Parcel ready",
        "category": "orders",
        "sample": {"locker": 14},
        "routing": "first",
        "channels": [{"channel": "push"}, {"channel": "sms"}, {"channel": "email"}],
        "content": {
            "en": _parcel(
                "Your parcel is ready",
                "Collect it from locker {{ data.locker }} within two days.",
                badge=True,
                data={"screen": "locker", "locker": "{{ data.locker }}"},
            ),
            "cs": _parcel("Zásilka je připravena", "Vyzvedněte si ji do dvou dnů ze schránky číslo {{ data.locker }}."),
        },
    }
    reported = {
        "name": "Post reported",
        "category": "comments",
        "sample": _data(service, 1),
        "content": {"en": _reported("A post by {{ data.author }} in “{{ data.thread }}” was reported")},
    }
    return {MENTION: mention, PARCEL: parcel, REPORTED: reported}


def mention_visitor(service: Service, number: int) -> None:
    _post(service, MENTION, _data(service, number), [VISITOR.id])


def _post(service: Service, template: str, data: Json, to: list[str]) -> None:
    accept(service, EventRequest.model_validate({"template": template, "data": data, "to": to}), ACTOR)


def seed(service: Service) -> None:
    for key, document in _documents(service).items():
        publishing.save(service, key, parse_document(document), "editor@example.com")
        publishing.publish(service, key, "admin@example.com", as_admin=True, note="First version")
    # 555-01xx numbers are set aside for fiction.
    phones = [Person(id=person.id, phone=f"+1202555{100 + index:04}") for index, person in enumerate(_CROWD)]
    with service.db.write() as conn:
        save_people(conn, [*phones, MODERATORS], Origin(ACTOR, "api"))
        for person in _CROWD[:4]:
            for label in ("Pixel 9", "iPad")[: 1 + int(person.id) % 2]:
                device = {"provider": "fcm", "token": f"demo-{person.id}-{label[0]}", "label": label}
                register_device(conn, person.id, Registration.model_validate(device), service.settings)
        hook = {"provider": "mattermost", "url": "https://chat.example.com/hooks/demo", "label": "#moderation"}
        allowing = service.settings.model_copy(update={"chat_hosts": ["chat.example.com"]})
        register_device(conn, MODERATORS.id, Registration.model_validate(hook), allowing)
        apply_reply(conn, "twilio", KeywordReply("demo", phones[-1].phone or "", "stop"))
    for number in range(3):
        _post(service, MENTION, _data(service, number), [person.id for person in _CROWD[:2]])
    _post(service, REPORTED, _data(service, 1), [MODERATORS.id])
    _post(service, PARCEL, {"locker": 14}, [person.id for person in _CROWD])


def tick(service: Service, turn: int) -> None:
    if turn % ROUNDS_PER_EVENT == ROUNDS_PER_EVENT - 1:
        chance = Random()
        _post(service, PARCEL, {"locker": chance.randrange(1, 40)}, [chance.choice(_CROWD).id])

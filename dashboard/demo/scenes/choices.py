"""What recipients decide: an opt-in category with its yeses, weekly digests, a muted thread, and hidden mail."""

from dashboard.demo.cast import PEOPLE, VISITOR
from dashboard.demo.history import ACTOR
from pipeline.authoring import publishing
from pipeline.recipients.category_settings import change_category
from pipeline.recipients.preferences import MUTE_LINK, RECIPIENT, change_preferences
from pipeline.recipients.profiles import Origin
from pipeline.recipients.topics import create_topic, join_topic
from pipeline.runtime.service import Service
from pipeline.support.self_service import CENTRE
from templates_store.base.orm import Json
from templates_store.documents.categories import CategorySettings
from templates_store.documents.document import parse_document

ADMIN = "admin@example.com"
CHOOSY = PEOPLE[3]
OFFERS = {
    "en": ("Offers", "Discounts from us and our partners."),
    "cs": ("Nabídky", "Slevy od nás a našich partnerů."),
    "de": ("Angebote", "Rabatte von uns und unseren Partnern."),
    "es": ("Ofertas", "Descuentos nuestros y de nuestros socios."),
    "fr": ("Offres", "Nos réductions et celles de nos partenaires."),
    "it": ("Offerte", "Sconti nostri e dei nostri partner."),
    "nl": ("Aanbiedingen", "Kortingen van ons en onze partners."),
    "pl": ("Oferty", "Zniżki od nas i naszych partnerów."),
    "pt": ("Ofertas", "Descontos nossos e dos nossos parceiros."),
    "sk": ("Ponuky", "Zľavy od nás a našich partnerov."),
    "uk": ("Пропозиції", "Знижки від нас і наших партнерів."),
}
TEMPLATES: dict[str, tuple[Json, str, str]] = {
    "partner-offer": ({"name": "Partner offer", "category": "offers"}, "A fifth off this week", "Until Sunday."),
    "low-stock": (
        {"name": "Low stock", "category": "warehouse", "mandatory": True},
        "Stock is running low",
        "Time to reorder.",
    ),
    "thread-reply": (
        {"name": "New post in a thread", "category": "comments"},
        "A new post in a thread that you follow",
        '<a href="{{ mute_url }}">Mute this thread</a>',
    ),
}
THREADS = {"post-7": "Which tent for Iceland?", "post-12": "Show us your workshop"}


def seed(service: Service) -> None:
    for key, (rules, subject, text) in TEMPLATES.items():
        content = {"en": {"email": {"format": "rich", "subject": subject, "body": f"<h1>{subject}</h1><p>{text}</p>"}}}
        publishing.save(service, key, parse_document({**rules, "content": content}), ADMIN)
        publishing.publish(service, key, ADMIN, as_admin=True, note="First version")
    texts = {locale: {"name": name, "description": words} for locale, (name, words) in OFFERS.items()}
    yes = {"choices": {"offers": {"email": True}}}
    with service.db.write() as conn:
        change_category(conn, "offers", CategorySettings.model_validate({"texts": texts, "opt_in": True}), ADMIN)
        change_category(conn, "warehouse", CategorySettings(hidden=True), ADMIN)
        for key, name in THREADS.items():
            create_topic(conn, key, name, ACTOR)
            join_topic(conn, key, [VISITOR.id, CHOOSY.id])
        for person in PEOPLE[30:600:30]:
            change_preferences(conn, person.id, yes, Origin(ACTOR, "api"))
        change_preferences(conn, CHOOSY.id, yes | {"digests": {"comments": "weekly"}}, CENTRE)
        change_preferences(conn, CHOOSY.id, {"muted": {"post-12": True}}, Origin(RECIPIENT, MUTE_LINK))

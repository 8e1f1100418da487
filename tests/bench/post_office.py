"""django-post_office doing the same fan-out, with its fastest settings. Prints the time at which it began."""

import sys
import time
from urllib.parse import urlsplit

import django
from django.conf import settings
from django.core.mail.utils import DNS_NAME
from django.core.management import call_command

from templates_store.engine.plain_text import html_to_text
from tests.bench.load import HTML


def configure(url, smtp_port, **more):
    place = urlsplit(url)
    database = {"NAME": place.path[1:], "USER": place.username, "HOST": place.hostname, "PORT": place.port}
    database["CONN_MAX_AGE"] = None
    settings.configure(
        INSTALLED_APPS=["post_office"],
        DATABASES={"default": {"ENGINE": "django.db.backends.postgresql", **database}},
        TEMPLATES=[{"BACKEND": "django.template.backends.django.DjangoTemplates"}],
        EMAIL_HOST="127.0.0.1",
        EMAIL_PORT=int(smtp_port),
        POST_OFFICE={"BATCH_SIZE": 2000, "THREADS_PER_PROCESS": 4, "LOG_LEVEL": 0, "MESSAGE_ID_FQDN": "example.com"},
        USE_TZ=True,
        ALLOWED_HOSTS=["127.0.0.1"],
        **more,
    )
    django.setup()
    DNS_NAME._fqdn = "example.com"


def main(url, smtp_port, size=None, folder=None):
    """Without a size, it only sets the database up."""
    configure(url, smtp_port)
    from post_office import mail
    from post_office.models import EmailTemplate

    call_command("migrate", verbosity=0)
    text = html_to_text(HTML)
    template = EmailTemplate.objects.create(
        name="news", subject="News for {{ recipient.name }}", html_content=HTML, content=text
    )
    if size is None:
        return
    print(time.time(), flush=True)
    # Rendering on delivery spreads it over both processes, and stores no bodies.
    common = {"sender": "help@example.com", "template": template, "render_on_delivery": True}
    people = (
        {"recipient": {"name": f"Eva {n}"}, "unsubscribe_url": f"https://example.com/{n}"} for n in range(int(size))
    )
    mail.send_many([{"recipients": [f"p{n}@example.com"], "context": each, **common} for n, each in enumerate(people)])
    call_command("send_queued_mail", processes=2, log_level=0, lockfile=f"{folder}/lock", verbosity=0)


if __name__ == "__main__":
    main(*sys.argv[1:])

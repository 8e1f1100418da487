"""django-post_office behind a view that queues one mail. Run as a script, it is the worker that sends them."""

import json
import os
import time

from django.core.wsgi import get_wsgi_application
from django.db import transaction
from django.http import HttpResponse, JsonResponse
from django.urls import path

from tests.bench.post_office import configure

configure(os.environ["ZVONEK_DATABASE_URL"], os.environ["ZVONEK_SMTP_URL"].rpartition(":")[2], ROOT_URLCONF=__name__)
from post_office import mail  # noqa: E402


def post_event(request):
    call = json.loads(request.body)
    (person,) = call["to"]
    context = {"recipient": person, "unsubscribe_url": f"https://example.com/{person['id']}"}
    # Outside a transaction the mail would commit in two steps.
    with transaction.atomic():
        queued = mail.send(person["email"], "help@example.com", "news", context, render_on_delivery=True)
    return JsonResponse({"id": queued.id}, status=202)


urlpatterns = [path("healthz", lambda request: HttpResponse()), path("api/v1/events", post_event)]
application = get_wsgi_application()

if __name__ == "__main__":
    while True:
        if not any(mail.send_queued(log_level=0)):
            time.sleep(0.1)

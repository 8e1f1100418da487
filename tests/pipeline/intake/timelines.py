"""What the tests of follow-ups and goals share."""

from datetime import timedelta

from pipeline.privacy.purge import purge
from tests.caller import email


def timeline(site, *steps, **document):
    """Publishes a template for each step, and then the first one. Returns all their keys, the first one's first."""
    keys = [site.template(email("Later")) for _ in steps]
    follow_ups = [{"template": key, **step} for key, step in zip(keys, steps, strict=True)]
    return site.template(follow_ups=follow_ups, **document), *keys


def follow_ups(site, event):
    return [each["event"] for each in site.ok("GET", f"/events/{event}")["follow_ups"]]


def outcomes(site, event):
    found = [(each["recipient"], each["reason"] or each["status"]) for each in site.messages(event)]
    assert len(found) == len(dict(found)), "somebody has two messages"
    return dict(found)


def deliver(site):
    """Cheaper than `site.work()`, which also looks for alerts."""
    for job in ("fan_out", "email", "inapp"):
        site.drain(job)


def send(site, template, *to, **fields):
    event = site.post(template, *to, **fields)
    deliver(site)
    return event


def pass_days(site, clock, days):
    clock.shift(timedelta(days=days, seconds=1))
    purge(site.service)
    deliver(site)


def report(site, person, goal="paid"):
    return site.ok("POST", "/goals", {"goal": goal, "recipient": person["id"]})["stopped"]

"""Over any sequence of events, nobody who said no gets optional mail, and an erased address is nowhere in clear."""

from dataclasses import dataclass
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test
from sqlalchemy import update

from pipeline.base.addresses import address_hash
from pipeline.models.tracking import Suppression
from pipeline.privacy.purge import purge
from pipeline.support import self_service
from pipeline.tracking import receipts
from tests.caller import email
from tests.commands import zvonek
from tests.fakes.sendgrid import HARD, told
from tests.pipeline.recipients.consent.model import EVERYTHING, OPT_IN, Model, Person
from tests.pipeline.support.pages import tables_holding

# Few of each, so that ids and addresses meet often.
IDS, ADDRESSES, CATEGORIES = st.sampled_from("abcd"), st.sampled_from("xyz"), st.sampled_from(["news", "offers"])
PICK = st.integers(0, 11)
TEMPLATES = {"news": "news", "offers": "offers", "reminder": "news", "later": "news", "receipt": None}
"""The category of each. `receipt` is mandatory, `later` waits an hour and has a goal, and `reminder` follows it."""
THREAD = "thread"
RECEIPTS = {"hard_bounce": ("bounce", HARD), "complaint": ("spamreport", {}), "opt_out": ("unsubscribe", {})}
REPORTS = st.sampled_from([["opt_out", "hard_bounce"], ["hard_bounce"], ["complaint"], ["opt_out"]])
# Shrinking would replay thousands of steps. Hypothesis prints the steps of a failure all the same.
SEARCH = settings(stateful_step_count=30, phases=[Phase.generate], suppress_health_check=list(HealthCheck))

STEPS = []

_runs = count()


def step(**arguments):
    """Used instead of `rule`, with which Hypothesis leaves many kinds of step out of each of our few runs."""

    def add(method):
        STEPS.append(st.tuples(st.just(method.__name__), st.fixed_dictionaries(arguments)))
        return method

    return add


@dataclass
class Sent:
    mail: object
    person: Person
    category: str | None
    is_purged: bool = False


class Consent(RuleBasedStateMachine):
    """Does each step to the product, as an app or a person would, and to the model. Then it sends to everybody."""

    def __init__(self, site, sendgrid, clock):
        super().__init__()
        self.site, self.sendgrid, self.clock, self.visitor = site, sendgrid, clock, site.app.test_client()
        self.model, self.sent, self.merged_into, self.run = Model(), [], {}, next(_runs)
        self.probe = "news"
        """What the invariant sends next. A step that bears on yeses or mutes makes it the offer."""

    def id(self, letter):
        """The runs share a database, and each has names of its own."""
        return f"{letter}-{self.run}"

    def address(self, letter):
        return f"{letter}-{self.run}@example.com"

    def pick(self, options, number):
        return options[number % len(options)] if options else None

    def present(self, person):
        """Who a person is after the merges since, or None if they are erased."""
        while person in self.merged_into:
            person = self.merged_into[person]
        return person if person in self.model.living else None

    def deliver(self):
        """Sends what is due, and holds each mail to the model."""
        self.sendgrid.mails.clear()
        self.site.drain("fan_out"), self.site.drain("email")
        new = []
        for mail in sorted(self.sendgrid.mails, key=lambda each: (each.subject, each.to)):
            template, recipient_id, *posted_at = mail.subject.split()
            person, category = self.model.people[recipient_id], TEMPLATES[template]
            assert self.model.may_get(person, mail.to, category), f"{mail.to} got {template} against a refusal"
            assert all(int(at) > person.reached_goal_at for at in posted_at), f"{mail.to} got {template} past the goal"
            new.append(Sent(mail, person, category))
        self.sent += new
        return new

    def send_to_everybody(self, template):
        if people := self.model.living:
            self.site.post(template, *self.model.people, **({} if template == "news" else {"topic": THREAD}))
            expected = [each.id for each in people if self.model.may_get(each, each.address, TEMPLATES[template])]
            got = [each.person.id for each in self.deliver() if each.mail.subject.startswith(template)]
            assert sorted(got) == sorted(expected)

    @initialize()
    def begin_with_twins(self):
        for id, address in ("ax", "bx", "cy"):
            self.app_saves(id, address)
        for number in (0, 2):
            self.app_patches(number, OPT_IN, True)
        # A mute shows only where there is a yes, which the few runs would seldom bring together.
        self.app_patches(2, THREAD, True)

    @step(id=IDS, address=ADDRESSES)
    def app_saves(self, id, address):
        id, address = self.id(id), self.address(address)
        is_merged = id in self.model.people and self.model.people[id].id != id
        assert self.site.api("PUT", f"/recipients/{id}", {"email": address}).status_code == (409 if is_merged else 200)
        if not is_merged:
            self.model.give_address(id, address)

    @step(number=PICK)
    def app_sends_for_later(self, number):
        if person := self.pick(self.model.living, number):
            self.site.post("later", {"id": person.id, "email": person.address}, data={"at": self.model.now()})

    @step(number=PICK, is_in_timeline=st.booleans())
    def app_reports_the_goal(self, number, is_in_timeline):
        """Also under a merged id, and before the fan-out of an event that it stops."""
        if id := self.pick(list(self.model.people), number):
            if is_in_timeline:
                self.site.post("later", id, data={"at": self.model.now()})
            self.site.ok("POST", "/goals", {"goal": "paid", "recipient": id})
            self.model.people[id].reached_goal_at = self.model.now()

    @step(template=st.sampled_from(["offers", "receipt"]))
    def app_sends_after_an_hour(self, template):
        self.clock.shift(timedelta(hours=1))
        self.send_to_everybody(template)

    @step(number=PICK, category=CATEGORIES | st.just(THREAD), wanted=st.sampled_from([True, None, False]))
    def app_patches(self, number, category, wanted):
        if person := self.pick(self.model.living, number):
            patch = {"muted": {THREAD: wanted}} if category == THREAD else {"choices": {category: {"email": wanted}}}
            self.site.ok("PATCH", f"/recipients/{person.id}/preferences", patch)
            self.probe = "news" if category == "news" else "offers"
            if category == THREAD:
                person.has_muted = bool(wanted)
            elif wanted is False:
                self.model.refuse(person, category)
            else:
                self.model.say_yes(person, category, is_express=bool(wanted))

    @step(number=PICK)
    def person_clicks_unsubscribe(self, number):
        if sent := self.pick([each for each in self.sent if each.category][::-1], number):
            assert self.visitor.post(sent.mail.headers["List-Unsubscribe"].strip("<>")).status_code == 200
            if person := self.present(sent.person):
                self.model.unsubscribe(person, sent.category, person.addresses if sent.is_purged else [sent.mail.to])

    @step(number=PICK, category=st.sampled_from(["news", "offers", EVERYTHING]))
    def person_flips_a_switch(self, number, category):
        if person := self.pick(self.model.living, number):
            url = self.site.ok("GET", f"/recipients/{person.id}/preferences")["preferences_url"]
            is_off = category in self.model.refusals(person) or (category == OPT_IN and not person.has_opted_in)
            self.probe = "news" if category == "news" else "offers"
            form = {"action": "save", "on" if is_off else "was_on": f"{category}:email"}
            assert self.visitor.post(url, data=form).status_code == 200
            self.model.say_yes(person, category) if is_off else self.model.unsubscribe(person, category)

    @step(number=PICK, reasons=REPORTS, lift=st.sampled_from([True, True, False]))
    def provider_reports(self, number, reasons, lift):
        """Also late: about a message that is purged, or whose person is erased. Support may lift the last at once."""
        if sent := self.pick(self.sent, number):
            for reason in reasons:
                self.clock.shift(timedelta(seconds=2))
                kind, fields = RECEIPTS[reason]
                words = {"reason": f"550 5.1.1 <{sent.mail.to}> is unknown"} if fields else {}
                self.site.tell(
                    self.sendgrid, told(kind, {"id": sent.mail.id, "address": sent.mail.to}, **fields | words)
                )
                self.model.suppressions[sent.mail.to].add(reason)
            if lift:
                self.lift(sent.mail.to, reasons[-1])

    @step(number=PICK)
    def support_lifts(self, number):
        held = sorted((address, reason) for address, each in self.model.suppressions.items() for reason in each)
        if held:
            self.lift(*self.pick(held, number))

    def lift(self, address, reason):
        self.site.ok("DELETE", f"/suppressions/{address}?reason={reason}")
        self.model.suppressions[address].remove(reason)

    @step(id=IDS, address=ADDRESSES, has_left=st.sampled_from([False, False, True]))
    def editor_imports(self, id, address, has_left):
        id, address, file = self.id(id), self.address(address), self.site.settings["data_dir"] / "list.csv"
        person = self.model.people.get(id)
        if person:
            # An editor's import replaces no address.
            id, address = person.id, person.address
        self.clock.shift(timedelta(seconds=2))
        file.parent.mkdir(exist_ok=True)
        file.write_text(f"id,email,status\n{id},{address},{'unsubscribed' if has_left else 'subscribed'}\n")
        is_taken = zvonek(self.site.settings, "recipients", "import", file).exit_code == 0
        if address in self.model.erased:
            assert not is_taken
        elif self.model.holders(address):
            assert is_taken
        if is_taken:
            self.model.import_row(id, address)
        if has_left:
            self.model.suppressions[address].add("opt_out")

    @step(first=PICK, second=PICK)
    def app_merges(self, first, second):
        kept = self.pick(self.model.living, first)
        if merged := self.pick([each for each in self.model.living if each is not kept], second):
            self.site.ok("POST", f"/recipients/{kept.id}/merge", {"from": merged.id})
            self.model.merge(kept, merged)
            self.merged_into[merged] = kept
            if (merged.has_opted_in, merged.has_muted) != (kept.has_opted_in, False):
                self.probe = "offers"

    @step(number=PICK)
    def app_erases(self, number):
        if id := self.pick(list(self.model.people), number):
            self.site.ok("DELETE", f"/recipients/{id}")
            self.model.erase(self.model.people[id])

    @step()
    def history_is_purged(self):
        self.clock.shift(timedelta(hours=1))
        self.deliver()
        self.clock.shift(timedelta(days=91))
        purge(self.site.service)
        # A message that is the evidence of a suppression stays.
        kept = {each["id"] for each in self.site.ok("GET", "/messages?limit=500")["items"]}
        for sent in self.sent:
            sent.is_purged = sent.mail.id not in kept

    @rule(chosen=st.one_of(STEPS))
    def take_step(self, chosen):
        name, arguments = chosen
        getattr(self, name)(**arguments)

    @invariant()
    def optional_mail_reaches_exactly_those_who_may_get_it(self):
        self.send_to_everybody(self.probe)
        self.probe = "news"

    @invariant()
    def no_erased_address_is_in_clear(self):
        if self.model.erased:
            assert not tables_holding(self.site, *self.model.erased)

    def teardown(self):
        """Lets what still waits go, so that the next run does not meet it."""
        self.clock.shift(timedelta(hours=1))
        self.deliver()


@pytest.fixture
def search(site, sendgrid, clock):
    for key, category in TEMPLATES.items():
        rules = {"category": category} if category else {"mandatory": True}
        channel = {"channel": "email", "after": "1h" if key == "later" else None}
        rules |= {"goal": "paid", "follow_ups": [{"template": "reminder", "after": "1h"}]} if key == "later" else {}
        site.template(email(key + " {{ recipient.id }} {{ data.at | default('') }}"), key, channels=[channel], **rules)
    site.ok("PUT", f"/categories/{OPT_IN}", {"opt_in": True})

    def run(examples):
        limited = settings(SEARCH, max_examples=examples)
        run_state_machine_as_test(lambda: Consent(site, sendgrid, clock), settings=limited)

    return run


@pytest.mark.both_databases
def test_a_no_outlives_any_sequence(search):
    search(5)


def test_the_search_finds_an_opt_out_that_a_bounce_overwrites(search, monkeypatch):
    real = receipts.suppress

    def overwriting(conn, key, evidence):
        weaker = (Suppression.address_hash == address_hash(key)) & (Suppression.reason == "opt_out")
        if evidence.reason != "opt_out":
            conn.execute(update(Suppression).where(weaker).values(active=False))
        return real(conn, key, evidence)

    monkeypatch.setattr(receipts, "suppress", overwriting)
    # It shows as a mail, or sooner as an opt-out that support cannot find to lift.
    with pytest.raises(AssertionError, match=r"against a refusal|reason=opt_out: 404"):
        search(50)


def test_the_search_finds_an_unsubscribe_that_holds_for_one_id_only(search, monkeypatch):
    monkeypatch.setattr(self_service, "record_opt_outs", lambda *_: None)
    with pytest.raises(AssertionError, match="against a refusal"):
        search(50)

"""Checks a domain's SPF, DKIM, DMARC and alignment against what Gmail and Yahoo require of bulk senders."""

import re
import warnings
from base64 import b64decode
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from cryptography.hazmat.primitives.serialization import load_der_public_key

from pipeline.base.settings import Settings
from pipeline.monitoring.dns.records import Record, State
from pipeline.monitoring.dns.resolver import CouldNotCheck, Resolver
from pipeline.providers.protocol import DkimKey
from pipeline.providers.registry import PROVIDER_SPECS
from pipeline.providers.spec import DnsRecords

# Its DNSSEC support warns of old ciphers on import, which means nothing to whoever checks a domain.
with warnings.catch_warnings(action="ignore"):
    from checkdmarc import dmarc, spf
    from checkdmarc.utils import DNS_CACHE, get_base_domain

SPF_LOOKUPS = 10
SHORTEST_KEY = 1024
SPARE = "It is empty until the provider next changes its key. Keep the record."
# A record with only its state, sentence and what follows them left to give.
RecordMaker = Callable[..., Record]


def examine(settings: Settings, domain: str) -> list[Record]:
    # checkdmarc would remember for half an hour the record that somebody has just mended.
    DNS_CACHE.clear()
    in_use = [spec.dns for name in settings.chosen_providers["email"] if (spec := PROVIDER_SPECS[name]).dns]
    own_domains = {each: getattr(settings, each.domain_setting) for each in in_use if each.domain_setting}
    # Where a provider takes bounces under this very domain, SPF is checked here.
    providers = [each._replace(own_envelope="") if own_domains.get(each) == domain else each for each in in_use]
    # Before the resolver is made, whose time for the domain starts then.
    told = _keys_told(settings, domain)
    try:
        resolver = Resolver(settings.dns_resolver)
    except CouldNotCheck as error:
        return [Record("DNS", "unchecked", str(error), domain)]
    check = _DomainCheck(resolver, domain, providers or [DnsRecords()], own_domains.values())
    sender = _tried("SPF", domain, check.spf)
    envelopes = [
        _tried(f"SPF {own}", own, _DomainCheck(resolver, own, [each._replace(own_envelope="")]).spf)
        for each, own in own_domains.items()
        if own != domain
    ]
    named = check.selectors_among(settings.dkim_selectors)
    selectors = named or [selector for each in providers for selector in each.dkim_selectors]
    judges = {each: partial(check.dkim, each) for each in selectors}
    judges |= {key.selector: partial(check.dkim_told, key) for keys in told.values() for key in keys or ()}
    keys = [_tried(f"DKIM {each}", f"{each}._domainkey.{domain}", judge) for each, judge in judges.items()]
    if keys and all(key.sentence == SPARE for key in keys):
        sentence = "It is empty, and so is every other selector. Is DKIM signing switched on at the provider?"
        keys = [key._replace(state="missing", sentence=sentence) for key in keys]
    if silent := [PROVIDER_SPECS[name].label for name, answer in told.items() if answer is None]:
        sentence = f"{' and '.join(silent)} could not be asked for the selectors just now."
        # With a name, it counts as a look-up that failed, which ends no alert.
        keys.append(Record("DKIM", "unchecked", sentence, f"_domainkey.{domain}"))
    advice = [
        dns.selector_advice for name, answer in told.items() if answer == [] and (dns := PROVIDER_SPECS[name].dns)
    ]
    if not keys or (advice and not named):
        sentence = " ".join(["Name your provider's selectors in ZVONEK_DKIM_SELECTORS.", *advice])
        keys.append(Record("DKIM", "unchecked", sentence))
    policy = _tried("DMARC", f"_dmarc.{domain}", check.dmarc)
    return [sender, *envelopes, *keys, policy, check.alignment(sender, keys, policy)]


def _keys_told(settings: Settings, domain: str) -> dict[str, list[DkimKey] | None]:
    """The answer of each provider whose selectors differ from one account to the next."""
    told = {}
    for spec in (PROVIDER_SPECS[name] for name in settings.chosen_providers["email"]):
        if spec.dns and spec.dns.selector_advice:
            with closing(spec.connect(settings)) as provider:
                told[spec.name] = provider.dkim_keys(domain)
    return told


def _tried(title: str, name: str, judge: Callable[[RecordMaker], Record]) -> Record:
    try:
        return judge(partial(Record, title, name=name))
    except CouldNotCheck as error:
        return Record(title, "unchecked", f"{error} This says nothing about the record.", name)


def _tags(record: str) -> dict[str, str]:
    pairs = (part.partition("=") for part in record.split(";"))
    return {name.strip().lower(): "".join(value.split()) for name, _, value in pairs}


def _key_bits(tags: dict[str, str]) -> int | None:
    """The size of a DKIM key, or None for a type with one size. Raises ValueError if it is not a key."""
    raw = b64decode(tags["p"], validate=True)
    key = Ed25519PublicKey.from_public_bytes(raw) if tags.get("k") == "ed25519" else load_der_public_key(raw)
    return getattr(key, "key_size", None)


class _DomainCheck:
    def __init__(
        self, resolver: Resolver, domain: str, providers: list[DnsRecords], signing: Iterable[str] = ()
    ) -> None:
        """`signing` are the domains under which providers sign, whatever the From address."""
        self.resolver, self.domain, self.providers = resolver, domain, providers
        # A subdomain falls back on its organisation's records.
        self.owners = list(dict.fromkeys([domain, get_base_domain(domain)]))
        self.signers = [each for each in signing if get_base_domain(each) == self.owners[-1]]

    def spf(self, verdict: RecordMaker) -> Record:
        records = [text for text in self.resolver.texts(self.domain) if re.match(r"(?i)v=spf1( |$)", text)]
        if not records and all(each.own_envelope for each in self.providers):
            return verdict("unneeded", " ".join(each.own_envelope for each in self.providers))
        if not records:
            senders = " ".join(f"include:{each.spf_include}" for each in self.providers)
            sentence = "No record says which servers may send for this domain. Add your other senders to this one."
            return verdict("missing", sentence, to_add=f'{self.domain}. TXT "v=spf1 {senders} ~all"')
        verdict = partial(verdict, found="\n".join(records))
        if len(records) > 1:
            return verdict("broken", "There is more than one SPF record, which voids them all. Merge them into one.")
        try:
            lookups = spf.parse_spf_record(records[0], self.domain, resolver=self.resolver)["dns_lookups"]
            fault = ""
        except spf.SPFTooManyDNSLookups:
            fault = f"It takes over {SPF_LOOKUPS} look-ups, nested ones included. Remove includes, or use ip4: instead."
        except spf.SPFError as error:
            fault = f"Receivers cannot use it. {error}"
        if self.resolver.failures:
            raise CouldNotCheck(self.resolver.failures[0])
        if fault:
            return verdict("broken", fault)
        if {"all", "+all"} & set(records[0].lower().split()):
            return verdict("weak", "It lets every server in the world send as you. End it with ~all.")
        state = "weak" if lookups == SPF_LOOKUPS else "good"
        return verdict(state, f"It is valid, and takes {lookups} of the {SPF_LOOKUPS} look-ups allowed.")

    def selectors_among(self, named: Iterable[str]) -> list[str]:
        """A selector is for every domain, unless it is written with one, as in `k1._domainkey.example.com`."""
        parts = (each.partition("._domainkey.") for each in named)
        return [selector for selector, _, owner in parts if owner.lower() in ("", *self.owners, *self.signers)]

    def _published(self, name: str, verdict: RecordMaker) -> Record | None:
        texts = self.resolver.texts(name)
        if records := [text for text in texts if "p" in _tags(text)]:
            return verdict(*_judge_key(records), name=name, found="\n".join(records))
        # Amazon SES gives a domain three selectors, and at any time leaves one or two of them empty.
        return verdict("good", SPARE, name=name) if texts == [""] else None

    def dkim_told(self, key: DkimKey, verdict: RecordMaker) -> Record:
        name = f"{key.selector}._domainkey.{key.domain}"
        return self._published(name, verdict) or verdict(
            "missing", "There is no key, and your provider asks for it.", name=name, to_add=f"{name}. {key.record}"
        )

    def dkim(self, selector: str, verdict: RecordMaker) -> Record:
        for owner in dict.fromkeys([*self.owners, *self.signers]):
            if record := self._published(f"{selector}._domainkey.{owner}", verdict):
                return record
        # A selector that is no provider's usual one belongs to a provider that has none.
        provider = min(
            self.providers, key=lambda each: (selector not in each.dkim_selectors, bool(each.dkim_selectors))
        )
        name = f"{selector}._domainkey.{self.signers[0] if provider.domain_setting and self.signers else self.domain}."
        to_add = f"{name} {provider.dkim_record.format(selector=selector)}"
        return verdict("missing", f"There is no key. {provider.dkim_advice}", to_add=to_add)

    def dmarc(self, verdict: RecordMaker) -> Record:
        simplest = f'_dmarc.{self.domain}. TXT "v=DMARC1; p=none; rua=mailto:dmarc@{self.domain}"'
        for owner in self.owners:
            records = [text for text in self.resolver.texts(f"_dmarc.{owner}") if re.match(r"[vV] *= *DMARC1", text)]
            if records:
                break
        else:
            return verdict("missing", "Gmail and Yahoo require a policy, if only p=none.", to_add=simplest)
        verdict = partial(verdict, name=f"_dmarc.{owner}", found="\n".join(records))
        if len(records) > 1:
            return verdict("broken", "There is more than one DMARC record, so receivers use none. Keep one.")
        try:
            tags = dmarc.parse_dmarc_record(records[0], owner, resolver=self.resolver)["tags"]
        except dmarc.DMARCError as error:
            return verdict("broken", f"Receivers cannot use it. {error}", to_add=simplest)
        if not tags["p"]["explicit"]:
            return verdict("broken", "It names no policy. Gmail and Yahoo require at least p=none.", to_add=simplest)
        policy = tags["p" if owner == self.domain else "sp"]["value"]
        return verdict("good", f"The policy is “{policy}”, which meets Gmail's and Yahoo's rules.")

    def alignment(self, sender: Record, keys: list[Record], policy: Record) -> Record:
        """DMARC passes if SPF or DKIM passes for the domain in From: the same organisation, or if strict, the same."""
        tags, usable = _tags(policy.found.lower()), ("good", "weak")
        related = [key for key in keys if key.name.endswith(f".{self.owners[-1]}") and key.sentence != SPARE]
        own = [key for key in related if tags.get("adkim") != "s" or key.name.endswith(f"._domainkey.{self.domain}")]
        verdict = partial(Record, "Alignment")
        if policy.state != "unchecked" and any(key.state in usable for key in own):
            return verdict("good", "Mail signed with this domain's DKIM key aligns with its From address.")
        if any(record.state == "unchecked" for record in (sender, *keys, policy)):
            return verdict("unchecked", "It depends on a record that could not be checked.")
        if sender.state in usable and not any(each.own_envelope for each in self.providers):
            return verdict("weak", "Only SPF aligns, if the relay keeps the envelope sender. Bulk mail needs DKIM too.")
        if any(key.state in usable for key in related):
            return verdict("broken", "The DKIM key is a related domain's, and adkim=s wants this one's. Use adkim=r.")
        return verdict("broken", "Neither DKIM nor SPF speaks for this domain, so its mail fails DMARC.")


def _judge_key(records: list[str]) -> tuple[State, str]:
    tags = _tags(records[0])
    if len(records) > 1:
        return "broken", "There is more than one key under this selector. Keep the one that your provider signs with."
    if not tags["p"]:
        return "broken", "The key is empty, which means revoked. Publish your provider's present key."
    try:
        bits = _key_bits(tags)
    except (ValueError, UnsupportedAlgorithm):
        return "broken", "The key cannot be read. It may have been cut short when it was pasted."
    if bits and bits < SHORTEST_KEY:
        return "broken", f"The key has {bits} bits, and receivers want at least {SHORTEST_KEY}. Make one of 2048."
    return "good", f"A {bits}-bit key is published." if bits else "An Ed25519 key is published."

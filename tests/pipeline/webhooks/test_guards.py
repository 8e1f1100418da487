"""Addresses other than loopback are only judged here, and never connected to."""

import socket
import ssl
import threading
import time
from contextlib import closing, contextmanager, suppress
from ipaddress import ip_address

import pytest
import trustme

from pipeline.webhooks import client, urls
from pipeline.webhooks.client import EndpointClient
from pipeline.webhooks.urls import RefusedUrl, check_address, parse_url
from tests.fakes.http import Reply
from tests.fakes.proxy import FakeProxy

NEVER = "169.254.169.254 169.254.0.1 fe80::1 ::ffff:169.254.169.254 64:ff9b::a9fe:a9fe 2002:a9fe:a9fe:: fd00:ec2::254"
NEVER += " 100.100.100.200 0.0.0.0 :: 224.0.0.1 255.255.255.255 ::169.254.169.254"
PRIVATE = "127.0.0.1 127.8.8.8 ::1 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 fd12::1 fec0::1 ::ffff:10.0.0.1"
PUBLIC = "93.184.215.14 2606:2800:21f::1 ::ffff:93.184.215.14 64:ff9b::5db8:d70e"


def is_allowed(address, listed):
    with suppress(RefusedUrl):
        check_address(parse_url("https://shop.example/in", listed), ip_address(address))
        return True
    return False


def test_private_addresses_need_listing_and_link_local_ones_are_never_allowed():
    for addresses, expected in ((NEVER, (False, False)), (PRIVATE, (False, True)), (PUBLIC, (True, True))):
        for address in addresses.split():
            assert (is_allowed(address, []), is_allowed(address, ["shop.example"])) == expected, address
    assert is_allowed("10.0.0.1", ["shop.example:443"]) and not is_allowed("10.0.0.1", ["shop.example:8443", "example"])


def test_only_a_plain_url_is_read():
    assert parse_url("HTTPS://Shop.Example?a=1", [])[:4] == ("https", "shop.example", 443, "/?a=1")
    assert parse_url("http://[::1]:81/in", ["[::1]:81"]).name == "::1"
    for rest in (
        "a@b.example/",
        "a.example\\@b/",
        "a.example/#b",
        "a.example/a b",
        "a.example/\r\nX: 1",
        "a.example:0",
    ):
        with pytest.raises(RefusedUrl, match="write a URL like"):
            parse_url(f"https://{rest}", [])
    for url in ("", "ftp://a.example", "https://a.example:65536", "https://[fe80::1%25eth0]/", "https://č.example"):
        with pytest.raises(RefusedUrl, match="write a URL like"):
            parse_url(url, [])


def test_saving_names_what_is_wrong(site, monkeypatch):
    monkeypatch.setattr(urls, "look_up", lambda name: [ip_address("93.184.215.14"), ip_address("10.0.0.1")])
    for key, body, words in [
        ("shop", {"url": "http://shop.example"}, "use https, or list shop.example in ZVONEK_WEBHOOK_HOSTS"),
        ("shop", {"url": "https://shop.example:8443"}, "is at 10.0.0.1, a private address; list shop.example:8443"),
        ("shop", {"url": "https://shop.example", "types": ["message.send"]}, "'message.sent'"),
        ("shop", {"url": "https://shop.example", "types": []}, "at least 1"),
        ("Shop!", {"url": "https://shop.example"}, "small letters"),
    ]:
        reply = site.api("PUT", f"/webhooks/{key}", body)
        assert reply.status_code == 422 and words in reply.json["message"]
    assert site.ok("GET", "/webhooks")["items"] == []


def test_each_connection_is_checked_and_goes_to_the_checked_address(receiver, monkeypatch):
    authority, context, asked = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    authority.issue_cert("shop.example").configure_cert(context)
    authority.configure_trust(trusting := ssl.create_default_context())
    receiver.serve_tls(context)
    monkeypatch.setattr(client, "tls_context", lambda: trusting)
    # The name is known to this resolver alone, so a request that arrives did not look it up again.
    monkeypatch.setattr(urls, "look_up", lambda name: asked.append(name) or [ip_address("127.0.0.1")])
    port = receiver.host.partition(":")[2]

    def post(name, *listed):
        with closing(EndpointClient(f"https://{name}:{port}/in", listed)) as endpoint:
            return [endpoint.post(b"{}", {}) for _ in range(2)][1]

    assert "a private address" in post("shop.example").text
    assert "certificate verify failed" in post("other.example", "other.example").text
    assert not receiver.requests
    asked.clear()
    assert post("shop.example", "shop.example").is_accepted and asked == ["shop.example"]
    assert receiver.requests[0].headers["Host"] == f"shop.example:{port}"

    with closing(FakeProxy()) as proxy:
        monkeypatch.setenv("HTTPS_PROXY", proxy.url)
        monkeypatch.setattr(client, "is_public", lambda address: True)
        proxy.allow(receiver.url)
        assert post("shop.example", "shop.example").is_accepted and proxy.requests == [f"CONNECT 127.0.0.1:{port}"]


@contextmanager
def answering_for_ever(start, more, pause=0):
    def serve():
        with suppress(OSError), listener.accept()[0] as connection:
            connection.recv(65536)
            connection.sendall(start)
            while True:
                time.sleep(pause)
                connection.sendall(more)

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=serve, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


def test_no_redirect_is_followed_and_an_endless_answer_is_cut_off(receiver, monkeypatch):
    def post(url):
        with closing(EndpointClient(url, ["127.0.0.1"])) as endpoint:
            return endpoint.post(b"{}", {})

    receiver.react = lambda item: Reply(307, headers={"Location": f"{receiver.url}/elsewhere"})
    assert post(receiver.url).problem == "It answered 307, a redirect, which is not followed."
    assert len(receiver.requests) == 1
    ok = b"HTTP/1.1 200 OK\r\n"
    for start, more, expected in [
        (ok + b"\r\n", b"x\0\xff" * 1000, (200, "x\ufffd" * 166 + "x")),
        (ok + b"Transfer-Encoding: chunked\r\n\r\n-1\r\n", b"x" * 1000, (200, "")),
        (ok, b"Padding: " + b"x" * 1000 + b"\r\n", (None, "No answer: its headers are too long.")),
        (b"", b"220 mail.internal\r\n", (None, "No answer: it is not valid HTTP.")),
    ]:
        with answering_for_ever(start, more) as url:
            assert post(url)[:2] == expected
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.2)
    with answering_for_ever(ok, b"x", pause=0.02) as url:
        assert post(url)[:2] == (None, "No answer in time.")

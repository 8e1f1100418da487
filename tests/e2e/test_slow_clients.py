"""Clients that connect and then stall keep no thread for long."""

import json
import socket
import time
from contextlib import ExitStack, suppress

from dashboard.server import REQUEST_THREADS


def test_stalled_clients_are_dropped_and_others_served(install, storage):
    zvonek = install(**storage, read_timeout="1s", inbox_streams=0)
    zvonek.serve()
    head = f"PUT /api/v1/recipients/eva HTTP/1.1\r\nHost: z\r\nAuthorization: Bearer {zvonek.key}\r\n".encode()
    # What has come would be a whole request, were it not for the length.
    half_sent = head + b"Content-Length: 99\r\n\r\n" + json.dumps({"name": "Eva"}).encode()
    with ExitStack() as stack:

        def connect(data=b""):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", zvonek.port), timeout=60))
            client.sendall(data)
            return client

        silent = [connect() for _ in range(500)]
        stalled = [connect(data) for data in (head, half_sent) for _ in range(REQUEST_THREADS)]
        assert zvonek.http("GET", "/healthz").status_code == 200
        assert {client.recv(12) for client in stalled} == {b"", b"HTTP/1.1 400"}

        trickle, sent = connect(head), 0
        with suppress(ConnectionError):
            for sent in range(300):  # noqa: B007
                trickle.sendall(b"x")
                time.sleep(0.1)
        assert sent < 299

        # A connection that was opened ahead of need has lost nothing by waiting.
        silent[0].sendall(b"GET /healthz HTTP/1.1\r\nHost: z\r\n\r\n")
        assert silent[0].recv(12) == b"HTTP/1.1 200"
    assert zvonek.api("GET", "/recipients/eva").status_code == 404
    assert "Traceback" not in zvonek.log

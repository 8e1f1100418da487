"""A resolver on loopback."""

import socketserver
import threading

import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        packet, channel = self.request
        channel.sendto(
            self.server.fake.answer(dns.message.from_wire(packet)).to_wire(max_size=4096), self.client_address
        )


class FakeDns:
    """`texts` maps a name to its TXT records. A name in `failing` gets SERVFAIL."""

    def __init__(self):
        self.texts, self.failing, self.asked = {}, set(), []
        self._server = socketserver.UDPServer(("127.0.0.1", 0), _Handler)
        self._server.fake = self
        self.settings = {"dns_resolver": f"127.0.0.1:{self._server.server_address[1]}"}
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def answer(self, query):
        (question,), response = query.question, dns.message.make_response(query)
        name = question.name.to_text(omit_final_dot=True)
        self.asked.append(name)
        if name in self.failing or name not in self.texts:
            response.set_rcode(dns.rcode.SERVFAIL if name in self.failing else dns.rcode.NXDOMAIN)
        elif question.rdtype == dns.rdatatype.TXT:
            # One string holds at most 255 bytes, so a long key comes in pieces.
            pieces = ([f'"{text[at : at + 255]}"' for at in range(0, len(text) or 1, 255)] for text in self.texts[name])
            response.answer.append(dns.rrset.from_text(question.name, 60, "IN", "TXT", *map(" ".join, pieces)))
        return response

    def close(self):
        self._server.shutdown()
        self._server.server_close()

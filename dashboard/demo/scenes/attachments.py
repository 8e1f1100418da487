"""A receipt that carries its invoice."""

import base64

from dashboard.demo.history import ACTOR
from pipeline.intake.events import EventRequest
from pipeline.intake.single_calls import accept
from pipeline.runtime.service import Service

ORDER = "A-2077"
CUSTOMER = {"id": "2077", "name": "Radka Šimková", "email": "radka.simkova@example.org", "locale": "cs"}


def seed(service: Service) -> None:
    invoice = _pdf(f"Faktura {ORDER}", "Konvice 1,2 l: 1 290 CZK", "Zaplaceno kartou")
    file = {"name": f"Faktura č. {ORDER}.pdf", "content_type": "application/pdf"}
    call = {
        "template": "payment-received",
        "to": [CUSTOMER],
        "data": {"order": ORDER, "amount": 1290, "currency": "CZK", "url": "https://example.com/orders/2077"},
        "references": [ORDER],
        "attachments": [file | {"content": base64.b64encode(invoice).decode()}],
    }
    accept(service, EventRequest.model_validate(call), ACTOR)


def _pdf(*lines: str) -> bytes:
    """One A4 page with these lines of ASCII."""
    text = "BT /F 14 Tf 24 TL 72 780 Td " + " ".join(f"({line}) '" for line in lines) + " ET"
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Resources {font} /Contents 4 0 R >>",
        f"<< /Length {len(text)} >>\nstream\n{text}\nendstream",
    ]
    body, index = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, each in enumerate(objects, 1):
        index += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{each}\nendobj\n"
    return f"{body}{index}trailer\n<< /Size 5 /Root 1 0 R >>\nstartxref\n{len(body)}\n%%EOF\n".encode("ascii")

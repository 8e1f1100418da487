"""Templates to begin with, in English and Czech."""

from templates_store.document import Document, parse_document
from templates_store.orm import Json

_PAGE = """<!doctype html>
<html lang="{locale}">
<body style="margin:0;padding:32px 16px;background:#f4f4f7;font:16px/1.5 Helvetica,Arial,sans-serif;color:#1f2330">
<div style="max-width:520px;margin:auto;padding:32px;background:#fff;border-radius:10px">
<h1 style="margin:0 0 16px;font-size:22px">{heading}</h1>
<p>{text}</p>
<p><a href="{{{{ data.url }}}}"
  style="display:inline-block;padding:10px 20px;background:#4f46e5;color:#fff;border-radius:6px;text-decoration:none"
  >{button}</a></p>
</div>
</body>
</html>
"""


def _starter(name: str, sample: Json, english: tuple[str, ...], czech: tuple[str, ...], **rules: object) -> Document:
    content = {
        locale: {
            "email": {
                "subject": subject,
                "body": _PAGE.format(locale=locale, heading=subject, text=text, button=button),
            }
        }
        for locale, (subject, text, button) in (("en", english), ("cs", czech))
    }
    return parse_document({"name": name, "sample": sample, "content": content, **rules})


STARTERS = {
    "welcome": _starter(
        "Welcome",
        {"url": "https://example.com/start"},
        ("Welcome aboard", "Hello {{ recipient.name | default('there') }}, your account is ready.", "Get started"),
        ("Vítejte", "Dobrý den, váš účet je připraven.", "Začít"),
        category="account",
    ),
    "password-reset": _starter(
        "Password reset",
        {"url": "https://example.com/reset/abc123"},
        ("Reset your password", "The link works for 30 minutes. If you did not ask, ignore this.", "Choose a password"),
        ("Obnovení hesla", "Odkaz platí 30 minut. Pokud jste o něj nežádali, zprávu ignorujte.", "Zvolit heslo"),
        category="account",
        priority="critical",
        mandatory=True,
        secret_fields=["url"],
        expires_after="30m",
    ),
    "payment-received": _starter(
        "Payment received",
        {"order": "2027-0042", "amount": 1290, "currency": "CZK", "url": "https://example.com/orders/42"},
        ("Payment for order {{ data.order }}", "We received {{ data.amount }} {{ data.currency }}.", "See the order"),
        ("Platba za objednávku {{ data.order }}", "Přijali jsme {{ data.amount }} {{ data.currency }}.", "Zobrazit"),
        category="orders",
        mandatory=True,
    ),
    "comment-reply": _starter(
        "Reply to your comment",
        {"author": "Jan", "post_id": 7, "excerpt": "Good point, thank you!", "url": "https://example.com/p/7"},
        ("{{ data.author }} replied to you", "“{{ data.excerpt }}”", "See the reply"),
        ("{{ data.author }} vám odpovídá", "„{{ data.excerpt }}“", "Zobrazit odpověď"),
        category="comments",
    ),
}

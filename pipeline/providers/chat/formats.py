"""Each service's JSON for a post. In none of them can the text mention anybody, or become markup."""

import html
import re

from pipeline.providers.chat.posts import Piece, Post, pieces
from templates_store.base.orm import Json

ZERO_WIDTH = "\u200b"
SUPPRESS_EMBEDS = 4
# An `@` that could start a mention, and the colon that opens an emoji's name.
_TRIGGER = re.compile(r"(?<![A-Za-z0-9])@|:(?=[\w+-]{1,100}:)(?![0-9]{2}:)")
_INLINE_MARKS = re.compile(r"[\\`*_~|\[\]#>]")
_LINE_MARKS = re.compile(r"(?m)^([0-9]{1,9}(?=[.)](?:\s|$))|(?=[-+]))")
_INDENT = re.compile(r"(?m)^[ \t]+")


def slack(post: Post) -> Json:
    """Rich text is never parsed. `text` shows only in notifications."""
    parts = [[_slack_element(piece) for piece in pieces(text)] for text in (post.title, post.body)]
    parts[0] = [element | {"style": {"bold": True}} for element in parts[0]]
    parts.append([_slack_element(Piece(post.url, is_link=True))] if post.url else [])
    sections = [{"type": "rich_text_section", "elements": elements} for elements in parts if elements]
    return {
        "text": html.escape(post.summary, quote=False),
        "mrkdwn": False,
        "blocks": [{"type": "rich_text", "elements": sections}],
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _slack_element(piece: Piece) -> Json:
    return {"type": "link", "url": piece.text} if piece.is_link else {"type": "text", "text": piece.text}


def teams(post: Post) -> Json:
    """A `TextRun`, unlike a `TextBlock`, is not Markdown. It has no line breaks either, so each line is a block."""
    blocks = [_teams_line(post.title, "None", weight="Bolder")] if post.title else []
    spacing = "Small"
    for line in post.body.split("\n"):
        blocks += [_teams_line(line, spacing)] if line.strip() else []
        spacing = "None" if line.strip() else "Medium"
    if post.url:
        link = _teams_run(Piece(post.url, is_link=True))
        blocks.append({"type": "RichTextBlock", "spacing": "Small", "inlines": [link]})
    card = {"type": "AdaptiveCard", "version": "1.4", "body": blocks, "msteams": {"width": "Full"}}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _teams_line(line: str, spacing: str, **style: str) -> Json:
    return {"type": "RichTextBlock", "spacing": spacing, "inlines": [_teams_run(each) | style for each in pieces(line)]}


def _teams_run(piece: Piece) -> Json:
    if piece.is_link:
        action = {"type": "Action.OpenUrl", "url": piece.text}
        return {"type": "TextRun", "text": piece.text, "color": "Accent", "selectAction": action}
    # Cards fill in `{{DATE(…)}}`, and a flow that posts as a user turns `<at>` into a mention.
    return {"type": "TextRun", "text": re.sub(r"\{(?=\{)|<(?=/?[aA][tT]\b)", rf"\g<0>{ZERO_WIDTH}", piece.text)}


def discord(post: Post) -> Json:
    content = _markdown(post, {"<": r"\<"})
    return {"content": content, "allowed_mentions": {"parse": []}, "flags": SUPPRESS_EMBEDS}


def mattermost(post: Post) -> Json:
    # The server rewrites `<!channel>` and `<url|text>` before it reads Markdown, so a backslash would not stop it.
    return {"text": _markdown(post, {"&": "&amp;", "<": "&lt;", "$": "&#36;"})}


def _markdown(post: Post, replacements: dict[str, str]) -> str:
    def written(text: str) -> str:
        return "".join(f"<{each.text}>" if each.is_link else _escaped(each.text, replacements) for each in pieces(text))

    # An indent makes a block of code, and a line of `=` a heading of the line above.
    body = _INDENT.sub(lambda indent: "\u00a0" * len(indent[0]), written(post.body))
    body = re.sub(r"(?m)^(?==)", ZERO_WIDTH, _LINE_MARKS.sub(r"\1\\", body))
    return "\n".join(filter(None, (post.title and f"**{written(post.title)}**", body, post.url and f"<{post.url}>")))


def _escaped(text: str, replacements: dict[str, str]) -> str:
    text = _INLINE_MARKS.sub(r"\\\g<0>", _TRIGGER.sub(rf"\g<0>{ZERO_WIDTH}", text))
    return text.translate(str.maketrans(replacements))


def google_chat(post: Post) -> Json:
    """A message's `text` has markup and mentions that nothing escapes. A card has no mentions, and takes HTML."""
    link = _html_piece(Piece(post.url, is_link=True)) if post.url else ""
    paragraphs = filter(None, (post.title and f"<b>{_html(post.title)}</b>", _html(post.body), link))
    card = {"sections": [{"widgets": [{"textParagraph": {"text": text}} for text in paragraphs]}]}
    return {
        "fallbackText": post.summary.replace("<", "‹").replace(">", "›"),
        "cardsV2": [{"cardId": "message", "card": card}],
    }


def _html(text: str) -> str:
    return "".join(map(_html_piece, pieces(text))).replace("\n", "<br>")


def _html_piece(piece: Piece) -> str:
    text = html.escape(piece.text, quote=False)
    return f'<a href="{text}">{text}</a>' if piece.is_link else text

from templates_store.rendering.digests.entries import DigestEntry, Scale
from templates_store.rendering.markup import DEEPEST_SHOWN


def shown(html):
    return DigestEntry.of("Subject", html, "Text", Scale(())).whole.html


def test_a_tag_left_open_in_a_loop_nests_only_so_deep_and_loses_no_words_or_links():
    html = shown('<ol start="2">row ' * 2000 + '<a href="https://example.com/">last</a>')
    assert (html.count("<ol"), html.count("row ")) == (DEEPEST_SHOWN, 2000) and "&gt;" not in html
    assert '<a href="https://example.com/">last</a>' in html


def test_many_tags_that_do_not_nest_are_all_kept():
    assert shown("<ul><li><b>row</b><br></ul>" * 1000).count("<ul><li><b>row</b><br></li></ul>") == 1000

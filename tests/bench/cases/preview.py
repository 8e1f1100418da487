"""The editing page's preview of a 100 KB template, beside compiling and rendering its body with nothing else."""

from itertools import count

from templates_store.fields import load_field, run_field
from templates_store.rendering import sample_variables
from tests.bench.harness import seconds
from tests.caller import email
from tests.editor import Editor

PARAGRAPH = f'<p>Hello {{{{ recipient.name }}}}, <a href="{{{{ data.url }}}}">see</a>. {"Some more words. " * 25}</p>\n'
BODY = PARAGRAPH * (100_000 // len(PARAGRAPH))
SAMPLE = {"url": "https://example.com/"}
FRAMES = {
    "html": "<html><body>{}</body></html>",
    "rich": "{}",
    "mjml": "<mjml><mj-body><mj-section><mj-column><mj-text>{}</mj-text></mj-column></mj-section></mj-body></mjml>",
}


def run(bench):
    site, keystrokes = bench.site("sqlite"), count()

    def typed():
        # Never the same text twice, as when somebody types, so that no cache answers.
        return f"<p>{next(keystrokes)}</p>{BODY}"

    def bare():
        run_field(load_field(typed(), html=True), sample_variables(SAMPLE, "en"))

    for name, frame in FRAMES.items():
        editor = Editor(site, site.draft(email(format=name), sample=SAMPLE))

        def preview(editor=editor, frame=frame):
            editor.part()["body"] = frame.format(typed())
            assert "Eva" in editor.preview()["fields"]["html"]

        ours, floor = bench.medians(lambda: seconds(preview, 3), lambda: seconds(bare, 3))
        figures = f"{ours * 1000:.0f} ms against {floor * 1000:.0f} ms, {ours / floor:.1f} times"
        bench.report(name, figures, "5 times", ours <= 5 * floor)

"""Follows the demo's links to one page of every kind, and runs axe-core on each in both themes."""

import re
from urllib.parse import urlsplit

from axe_playwright_python.sync_playwright import Axe

from dashboard.admin.navigation import SECTIONS
from dashboard.app import create_app
from dashboard.demo.seed import PASSWORD
from pipeline.messages.pauses import pause

# What is in a frame is a template's own HTML. A table's later rows only repeat its first, and the navigation is the
# same on every page, at a great cost.
AUDIT = """async () => {
  document.querySelectorAll("details").forEach((each) => (each.open = true));
  document.querySelectorAll("tbody tr:nth-child(n + 5)").forEach((row) => row.remove());
  if (location.pathname !== "/admin/") document.querySelector("#navigation")?.remove();
  loadAxe();
  // A finding has the impact of its rule, so the lesser rules need not run.
  const lesser = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
  const rules = Object.fromEntries(lesser.map(({ id }) => [id, { enabled: false }]));
  const findings = [];
  for (const [theme, chosen] of [["light", { rules }], ["dark", { runOnly: ["color-contrast"] }]]) {
    document.documentElement.dataset.theme = theme;
    const { violations } = await axe.run({ resultTypes: ["violations"], iframes: false, ...chosen });
    for (const { id, impact, nodes } of violations) {
      if (["serious", "critical"].includes(impact)) {
        findings.push(`${location.pathname} (${theme}): ${id}: ${nodes[0].html.slice(0, 200)}`);
      }
    }
  }
  return findings;
}"""


def test_no_staff_screen_has_a_serious_finding(demo, page):
    app = create_app(demo)
    with demo.db.write() as conn:
        pause(conn, "template:welcome", "tests")
    # Sent to the browser once, and not with every page.
    page.add_init_script(f"window.loadAxe = () => {{ {Axe().axe_script}\n}}")
    page.goto(f"{demo.public_url}/login")
    findings = page.evaluate(AUDIT)
    page.get_by_label("E-mail").fill("admin@example.com")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("**/admin/")

    routes, links = app.url_map.bind("localhost"), {"admin.index": page.url}
    queue = list(links.values())
    for url in queue:
        answer = page.request.head(url)
        assert answer.ok, url
        if "sandbox" in answer.headers["content-security-policy"] or "html" not in answer.headers["content-type"]:
            continue
        page.goto(url)
        for link in page.locator("a[href]").evaluate_all("links => links.map(link => link.href)"):
            if link.startswith(f"{demo.public_url}/admin/"):
                endpoint, _ = routes.match(re.sub("%..", "_", urlsplit(link).path))
                if endpoint not in links:
                    links[endpoint] = link
                    queue.append(link)
        findings += page.evaluate(AUDIT)
    assert not findings, "\n".join(findings)
    in_navigation = {tab.endpoint for section in SECTIONS for entry in section.entries for tab in entry.tabs}
    assert in_navigation <= links.keys()

import re
from pathlib import Path

import pytest

from pipeline.providers.registry import PROVIDER_SPECS

ROOT = Path(__file__).parents[3]
# What a release promised by a provider's name, the alert route by mail, and the demo.
MAY_IMPORT = {
    "smtp": {"pipeline/monitoring/alerts/notifiers.py"},
    "webpush": {"dashboard/cli/vapid.py", "dashboard/public/scripts.py"},
    "capture": {"dashboard/demo/provider.py"},
}
# `webhook.py` is the interface for receipts, so the provider of that name lives in `chat`.
FOLDERS = [{"webhook": "chat"}.get(name, name) for name in PROVIDER_SPECS]


@pytest.mark.parametrize("name", FOLDERS)
def test_only_the_registry_imports_a_providers_folder(name):
    importing = {
        path.relative_to(ROOT).as_posix()
        for package in ("pipeline", "dashboard")
        for path in (ROOT / package).rglob("*.py")
        if path.parent.name != name and re.search(rf"providers(\.{name}\b| import .*\b{name}\b)", path.read_text())
    }
    assert importing == {"pipeline/providers/registry.py", *MAY_IMPORT.get(name, ())}


def test_every_provider_folder_is_in_the_registry():
    assert {path.parent.name for path in ROOT.glob("pipeline/providers/*/__init__.py")} == set(FOLDERS)


def test_a_provider_with_a_webhook_says_how_to_set_it_up():
    for spec in PROVIDER_SPECS.values():
        assert bool(spec.receipt_steps) == bool(spec.webhook), spec.name

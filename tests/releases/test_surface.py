"""Every route, field, command, option and setting of an earlier release is still there."""

from tests.releases.snapshot import HERE
from tests.releases.surface import surface


def test_nothing_of_a_released_surface_is_gone(site):
    present = set(surface(site))
    kept = {path.stem: path.read_text().splitlines() for path in (HERE / "surfaces").glob("*.txt")}
    assert len(kept["0.1.0"]) > 1500
    assert [(release, fact) for release, facts in kept.items() for fact in facts if fact not in present] == []

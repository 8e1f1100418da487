"""The `zvonek` command inside the test's process, which spares a second of start-up for each call."""

from click.testing import CliRunner

from dashboard.cli import main


def zvonek(settings, *words, stdin=None):
    environment = {f"ZVONEK_{name.upper()}": str(value) for name, value in settings.items()}
    return CliRunner().invoke(main, list(map(str, words)), stdin, environment, catch_exceptions=False)

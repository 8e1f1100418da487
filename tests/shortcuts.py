"""Spares each test the time that it takes to compile the same routes, pages and SQL again, and to sync to disk."""

import gc
import sqlite3
from functools import cache
from pathlib import Path

from jinja2 import FileSystemBytecodeCache
from sqlalchemy import Engine, Pool, event
from werkzeug.routing import Rule

from dashboard.app import Application

_FOLDER = Path(__file__).parents[1] / ".pages_cache"
_FOLDER.mkdir(exist_ok=True)
COMPILED_PAGES = FileSystemBytecodeCache(str(_FOLDER))
"""Jinja compiles a page again when its source changes."""


class LazyRule(Rule):
    """Compiles the function that builds its URL on first use, since a test uses few of the routes."""

    def _compile_builder(self, append_unknown=True):
        compiled = cache(lambda: Rule._compile_builder(self, append_unknown))
        return lambda *args, **values: compiled()(*args, **values)


class _CompiledStatements(dict):
    """One cache for the engines of all tests. SQLAlchemy's keys begin with the engine's own dialect object."""

    def get(self, key, default=None):
        return super().get((key[0].name, *key[1:]), default)

    def __setitem__(self, key, compiled):
        super().__setitem__((key[0].name, *key[1:]), compiled)


def _without_waiting_for_the_disk(driver, record, proxy):
    """Only a power cut would show the difference. Tests that kill Zvonek start it as a process of its own."""
    if isinstance(driver, sqlite3.Connection) and not record.info.get("is_hurried"):
        driver.execute("PRAGMA synchronous=OFF")
        record.info["is_hurried"] = True


def take_shortcuts():
    event.listen(Pool, "checkout", _without_waiting_for_the_disk)
    Application.url_rule_class = LazyRule
    Application.jinja_options = {"bytecode_cache": COMPILED_PAGES}
    statements = _CompiledStatements()
    event.listen(Engine, "engine_connect", lambda conn: conn.execution_options(compiled_cache=statements))
    # What the imports have made is never garbage, and scanning it again and again is slow.
    gc.freeze()
    gc.set_threshold(50_000)

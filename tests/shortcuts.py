"""Spares each test the time that it takes to compile the same routes, pages and SQL again, and other fixed costs."""

import gc
import os
import sqlite3
import threading
from pathlib import Path

from _pytest import runner
from argon2 import PasswordHasher
from argon2.profiles import CHEAPEST
from jinja2 import FileSystemBytecodeCache
from sqlalchemy import Engine, Pool, event
from werkzeug.routing import Map

from dashboard.app import Application
from dashboard.staff import accounts
from pipeline.base.settings import Settings

_FOLDER = Path(__file__).parents[1] / ".pages_cache"
_FOLDER.mkdir(exist_ok=True)
COMPILED_PAGES = FileSystemBytecodeCache(str(_FOLDER))
"""Jinja compiles a page again when its source changes."""


class SharedMap(Map):
    """Compiles its routes on first use, unless an earlier test's app has compiled the very same ones."""

    _compiled = {}

    def __init__(self, **options):
        super().__init__(**options)
        self._options, self._added = options, []

    def add(self, rule):
        self._added.append(rule)
        self._remap = True

    def update(self):
        with self._remap_lock:
            if not self._remap:
                return
            routes = repr([(rule.rule, rule.get_empty_kwargs()) for rule in self._added])
            if routes not in self._compiled:
                compiled = Map(**self._options, merge_slashes=self.merge_slashes, converters=self.converters)
                for rule in self._added:
                    copy = rule.empty()
                    copy.provide_automatic_options = rule.provide_automatic_options
                    compiled.add(copy)
                compiled.update()
                self._compiled[routes] = compiled
            compiled = self._compiled[routes]
            self._matcher, self._rules_by_endpoint = compiled._matcher, compiled._rules_by_endpoint
            self._remap = False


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


def _sources_that_hold_something(cls, settings_cls, init_settings, env_settings, dotenv_settings, file_secret_settings):
    """Asking an empty source for every setting takes a tenth of a short test."""
    if any(name.upper().startswith("ZVONEK_") for name in os.environ) or dotenv_settings.env_vars:
        return init_settings, env_settings, dotenv_settings, file_secret_settings
    return (init_settings,)


def _reserve_stack(function):
    """Python keeps frames in blocks of 16 kB, and maps and unmaps one whenever a call crosses a block's end.

    A frame this large gets a block of a megabyte, and all that it calls fits into the other half.
    """
    function.__code__ = function.__code__.replace(co_stacksize=2**16)


def take_shortcuts():
    gc.disable()
    _reserve_stack(runner.runtestprotocol)
    _reserve_stack(threading.Thread._bootstrap_inner)
    Settings.settings_customise_sources = classmethod(_sources_that_hold_something)
    event.listen(Pool, "checkout", _without_waiting_for_the_disk)
    # A real hash is meant to be slow. Each names its own costs, so any process can check one of these.
    accounts.HASHER = PasswordHasher.from_parameters(CHEAPEST)
    Application.url_map_class = SharedMap
    Application.jinja_options = {"bytecode_cache": COMPILED_PAGES}
    # Not by a listener on `Engine`, which would send every statement down SQLAlchemy's slower path.
    statements = _CompiledStatements()
    Engine._compiled_cache = property(lambda engine: statements, lambda engine, own: None)


def resume_collecting_garbage():
    """What the imports have made is never garbage, and scanning it again and again is slow."""
    gc.freeze()
    gc.set_threshold(50_000)
    gc.enable()

import importlib
import pkgutil
from types import ModuleType
from typing import Any


def modules_in(package: str) -> list[ModuleType]:
    """Imports all of a package. Screens, routes, commands, jobs and tables are added by adding a module."""
    found = pkgutil.walk_packages(importlib.import_module(package).__path__, f"{package}.")
    return [importlib.import_module(each.name) for each in found]


def declared_in(package: str, name: str) -> list[Any]:
    """The value of `name` in each module of the package that has one."""
    return [vars(module)[name] for module in modules_in(package) if name in vars(module)]

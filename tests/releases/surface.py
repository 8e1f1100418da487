"""Lists a release's public surface, one fact a line. It also runs in a checkout of 0.1.0, whose list it made."""

import re

import click

from dashboard.cli import main


def surface(site):
    document = site.app.test_client().get("/openapi.json").json
    return sorted({*_routes(site), *_operations(document), *_commands(main, "zvonek"), *_settings(site)})


def _routes(site):
    for rule in site.app.url_map.iter_rules():
        if not rule.rule.startswith(("/admin/", "/demo/")):
            path = re.sub("<.*?>", "*", rule.rule)
            yield from (f"route {method} {path}" for method in rule.methods - {"HEAD", "OPTIONS"})


def _operations(document):
    def fields(schema, place, seen=()):
        if name := schema.get("$ref"):
            if name not in seen:
                yield from fields(document["components"]["schemas"][name.rpartition("/")[2]], place, (*seen, name))
            return
        for each in (*schema.get("anyOf", ()), *schema.get("oneOf", ()), *schema.get("allOf", ())):
            yield from fields(each, place, seen)
        yield from (
            f"{place} is {value}" for value in schema.get("enum", [schema["const"]] if "const" in schema else [])
        )
        if kind := schema.get("type"):
            yield f"{place}: {kind}"
        for name, each in schema.get("properties", {}).items():
            # What a caller may leave out stays optional, and what an answer always has stays in it.
            if (name in schema.get("required", ())) == (" answers " in place):
                yield f"{place}.{name} is {'always there' if ' answers ' in place else 'optional'}"
            yield from fields(each, f"{place}.{name}", seen)
        for key, suffix in (("items", "[]"), ("additionalProperties", ".*")):
            if isinstance(schema.get(key), dict):
                yield from fields(schema[key], place + suffix, seen)

    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            call = f"{method.upper()} {path}"
            for each in operation.get("parameters", ()):
                facts = fields(each["schema"], f"{call} {each['in']} {each['name']}")
                # A query or a header has no way to say null.
                yield from (fact for fact in facts if not fact.endswith(": null"))
            answers = {f"answers {status} ": each for status, each in operation["responses"].items() if status < "3"}
            for part, body in {"takes ": operation.get("requestBody", {}), **answers}.items():
                for content in body.get("content", {}).values():
                    yield from fields(content.get("schema", {}), f"{call} {part}")


def _commands(command, words):
    yield f"command {words}"
    for each in command.params:
        for name in (*each.opts, *each.secondary_opts):
            yield f"command {words} {name}"
            yield from (f"command {words} {name} {choice}" for choice in getattr(each.type, "choices", ()))
            if not each.required:
                yield f"command {words} {name} is optional"
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from _commands(command.get_command(context, name), f"{words} {name}")


def _settings(site):
    for name, field in type(site.service.settings).model_fields.items():
        yield f"setting ZVONEK_{name.upper()} defaults to {field.get_default(call_default_factory=True)}"

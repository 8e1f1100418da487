"""The Jinja sandbox. A template can read only its variables, and spend only its budget."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from jinja2 import StrictUndefined, Template, TemplateRuntimeError, TemplateSyntaxError, Undefined, nodes
from jinja2.runtime import Context, LoopContext
from jinja2.sandbox import ImmutableSandboxedEnvironment
from jinja2.visitor import NodeTransformer

from templates_store.base.spelling import did_you_mean
from templates_store.engine.budget import INTEGER_BITS, budget
from templates_store.engine.comparing import MEMBERSHIPS, ORDERINGS, comparable
from templates_store.engine.filters import FILTERS, FUNCTIONS, TESTS, bounded
from templates_store.engine.masking import MASK, Masked
from templates_store.engine.printing import as_text

LOOP_FIELDS = {"index", "index0", "revindex", "revindex0", "first", "last", "length", "previtem", "nextitem"}
_INDEXED = (dict, list, tuple, str, Mapping)
REFUSED: dict[type[nodes.Node], str] = {
    nodes.Macro: "macro",
    nodes.CallBlock: "call",
    nodes.Include: "include",
    nodes.Import: "import",
    nodes.FromImport: "import",
    nodes.Extends: "extends",
    nodes.Block: "block",
    nodes.FilterBlock: "filter",
    nodes.AssignBlock: "set … endset",
    nodes.NSRef: "set with a dot",
    nodes.ScopedEvalContextModifier: "autoescape",
}


class Missing(StrictUndefined):
    """An undefined value: an error when printed, but false in a condition, even in `{% if data.a.b %}`."""

    __slots__ = ()
    __hash__ = Undefined.__hash__  # type: ignore[assignment]
    __eq__ = Undefined.__eq__  # type: ignore[assignment]
    __ne__ = Undefined.__ne__  # type: ignore[assignment]
    __bool__ = Undefined.__bool__  # type: ignore[assignment]

    def __init__(self, hint: str | None = None, *args: Any, name: str | None = None, **kwargs: Any) -> None:
        super().__init__(hint or f"`{name}` is missing", *args, **kwargs)


class _Bound(NodeTransformer):
    """Rewrites the syntax tree so that everything that can grow is charged to the budget."""

    def generic_visit(self, node: nodes.Node, *args: Any, **kwargs: Any) -> nodes.Node:
        if word := REFUSED.get(type(node)):
            raise TemplateSyntaxError(f"`{word}` cannot be used in a template", node.lineno)
        if isinstance(node, nodes.Name) and node.name == "self":
            raise TemplateSyntaxError("`self` cannot be used in a template", node.lineno)
        if isinstance(node, nodes.Filter | nodes.Test):
            _check_exists(node)
        node = super().generic_visit(node)
        if isinstance(node, nodes.For):
            if node.recursive:
                raise TemplateSyntaxError("a loop cannot be recursive", node.lineno)
            node.iter = _through("loop items", node.iter)
        elif isinstance(node, nodes.Concat):
            return _through("join", nodes.List(node.nodes, lineno=node.lineno))
        elif isinstance(node, nodes.List | nodes.Dict) or (isinstance(node, nodes.Tuple) and node.ctx == "load"):
            return _through("weighed value", node)
        elif isinstance(node, nodes.Compare):
            return _through("charged value", _allowing_missing(node))
        elif _is_slice(node):
            return _through("charged value", node)
        return node


def _check_exists(node: nodes.Filter | nodes.Test) -> None:
    # Under an `if`, Jinja itself would say nothing until a message took that branch.
    kind, known = ("filter", FILTERS) if isinstance(node, nodes.Filter) else ("test", TESTS)
    if node.name not in known:
        hint = "; values are always shown as text" if node.name in ("safe", "raw") else did_you_mean(node.name, known)
        raise TemplateSyntaxError(f"there is no {kind} `{node.name[:80]}`{hint}", node.lineno)


def _allowing_missing(node: nodes.Compare) -> nodes.Compare:
    if node.ops[0].op in ORDERINGS:
        node.expr = _through("compared value", node.expr)
    for operand in node.ops:
        if operand.op in ORDERINGS | MEMBERSHIPS:
            operand.expr = _through("compared value", operand.expr)
    return node


def _is_slice(node: nodes.Node) -> bool:
    return isinstance(node, nodes.Getitem) and isinstance(node.arg, nodes.Slice)


def _through(name: str, node: nodes.Node) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def _loop_items(items: Iterable[Any] | None) -> Iterator[Any]:
    spent = budget()
    for item in () if items is None else (MASK,) if isinstance(items, Masked) else items:
        spent.step()
        yield item


def _weighed(value: Any) -> Any:
    budget().weigh(value)
    return value


class Sandbox(ImmutableSandboxedEnvironment):
    intercepted_binops = frozenset({"+", "-", "*", "/", "//", "%", "**"})

    def __init__(self, *, escaping: bool) -> None:
        super().__init__(
            autoescape=escaping, undefined=Missing, finalize=as_text, optimized=False, keep_trailing_newline=True
        )
        # A space in the name keeps these out of a template's reach.
        own = {"loop items": _loop_items, "weighed value": _weighed, "charged value": bounded(lambda value: value)}
        self.filters = {**FILTERS, **own, "compared value": comparable}
        self.tests = dict(TESTS)
        self.globals = dict(FUNCTIONS)

    def load(self, tree: nodes.Template) -> Template:
        """Compiles a parsed template. The tree is modified, and cannot be used again."""
        tree = _Bound().visit(tree)
        tree.set_environment(self)
        return self.from_string(tree)

    # `map` and `select` take a name, which may be a value that Jinja's own error would quote.
    def call_filter(self, name: str, *args: Any, **kwargs: Any) -> Any:
        if name not in FILTERS:
            raise TemplateRuntimeError("there is no such filter")
        return super().call_filter(name, *args, **kwargs)

    def call_test(self, name: str, *args: Any, **kwargs: Any) -> Any:
        if name not in TESTS:
            raise TemplateRuntimeError("there is no such test")
        return super().call_test(name, *args, **kwargs)

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)

    def getitem(self, obj: Any, argument: Any) -> Any:
        """Looks up keys and positions only. `data.items` is the key `items`, and no method can be reached."""
        if isinstance(obj, Masked):
            return MASK
        if isinstance(obj, _INDEXED):
            try:
                return obj[argument]
            except (LookupError, TypeError):
                pass
        elif isinstance(obj, Undefined):
            return obj
        elif isinstance(obj, LoopContext) and argument in LOOP_FIELDS:
            return getattr(obj, argument)
        return self.undefined(name=str(argument)[:80])

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not any(function is allowed for allowed in FUNCTIONS.values()):
            raise TemplateRuntimeError("only filters can change a value, such as `name | upper`")
        budget().step()
        return context.call(function, *args, **kwargs)

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if isinstance(left, Masked) or isinstance(right, Masked):
            return MASK
        budget().step()
        if isinstance(left, int | float | Undefined) and isinstance(right, int | float | Undefined):
            _check_arithmetic(operator, left, right)
        elif operator == "+" and isinstance(left, str | list) and isinstance(right, str | list):
            budget().weigh([left, right])
        elif operator == "*" and isinstance(left, str) and isinstance(right, int):
            budget().reserve(len(left) * right)
        elif not isinstance(left, Undefined) and not isinstance(right, Undefined):
            raise TemplateRuntimeError(f"`{operator}` needs numbers; join texts with `~`")
        elif isinstance(right, Undefined):
            # Printing it raises the error that names it.
            as_text(right)
        return self.binop_table[operator](left, right)


def _check_arithmetic(operator: str, left: Any, right: Any) -> None:
    if isinstance(left, int) and isinstance(right, int):
        bits = {"*": left.bit_length() + right.bit_length(), "**": left.bit_length() * right}.get(operator, 0)
        if bits > INTEGER_BITS:
            raise TemplateRuntimeError("the number is too large")


HTML = Sandbox(escaping=True)
TEXT = Sandbox(escaping=False)

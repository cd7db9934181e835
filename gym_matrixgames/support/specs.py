"""Specs such as `safe(mb2(window=10), budget=5)`: parsed into calls, and never evaluated."""

import ast
import inspect
import re
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

from gym_matrixgames_agents import checks

from .limits import DEEPEST_SPEC, LONGEST_SPEC

# A quote that neither a comma nor a bracket follows is an apostrophe, as in O'Brien.
_STRING = r"""'(?:[^'\\]|\\.|'(?!\s*(?:[,:)\]}]|$)))*'|"(?:[^"\\]|\\.)*\""""
_FILE = r"""(?<![^\s(\[,=])[^\s()\[\],='"]+\.py\b(?::\w+)?"""
_MODULE = r"(?<![\w.])[^\W\d][\w.]*:[^\W\d]\w*"
_STRING_OR_REFERENCE = re.compile(f"({_STRING})|{_FILE}|{_MODULE}")
# The outermost name may be a path with spaces or brackets in it.
_OUTER_FILE = re.compile(r"""(?!\w+\s*\(|[\w.]+:\w+\s*\()[^"]*?\.py(?::\w+)?(?=\(|$)""")


class Call(NamedTuple):
    name: str
    args: tuple[Any, ...]
    kwargs: dict[str, Any]


def parse(spec: str) -> Call:
    """Read `name`, `name(arguments)`, `module:Class(arguments)` or `file.py:Class(arguments)`."""
    if len(spec) > LONGEST_SPEC:
        raise ValueError(f"A spec may have {LONGEST_SPEC:,} characters; this has {len(spec):,}.")
    references: dict[str, str] = {}

    def hide(match: re.Match[str]) -> str:
        """Stand a Python name in for a reference, which is not Python."""
        if match.lastindex:
            return _as_typed(match.group())
        name = f"_reference_{len(references)}"
        references[name] = match.group()
        return name

    text = spec.strip()
    if outer := _OUTER_FILE.match(text):
        text = hide(outer) + text[outer.end() :]
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(_STRING_OR_REFERENCE.sub(hide, text), mode="eval")
        call = _read(tree.body, references, 0)
        if isinstance(call, Call):
            return call
        problem = "it does not start with a name"
    except SyntaxError as error:
        problem = error.msg
    except (RecursionError, MemoryError):
        problem = f"it is nested more than {DEEPEST_SPEC} deep"
    except (ValueError, TypeError, ArithmeticError) as error:
        problem = str(error)
    shown = spec if len(spec) < 200 else spec[:200] + "..."
    raise ValueError(f"Cannot read {shown!r}: {problem}. Write name or name(option=value).")


def _as_typed(quoted: str) -> str:
    """Requote a string that holds a Windows path or an apostrophe, so Python reads it as typed.

    A backslash that escapes neither a quote nor another one shows a Windows path.
    """
    is_path = "\\" in re.sub(r"""\\[\\'"]""", "", quoted)
    has_apostrophe = quoted[0] in re.sub(r"\\.", "", quoted[1:-1])
    return repr(quoted[1:-1]) if is_path or has_apostrophe else quoted


def _read(node: ast.expr, references: dict[str, str], depth: int) -> Any:
    if depth > DEEPEST_SPEC:
        raise RecursionError

    def read(inner: ast.expr) -> Any:
        return _read(inner, references, depth + 1)

    match node:
        case ast.Name(id=name):
            return Call(references.get(name, name), (), {})
        case ast.Call(func=ast.Name(id=name), args=args, keywords=keywords):
            kwargs = {keyword.arg: read(keyword.value) for keyword in keywords if keyword.arg}
            if len(kwargs) != len(keywords):
                raise ValueError("an option is repeated or has no name")
            return Call(references.get(name, name), tuple(map(read, args)), kwargs)
        case ast.List(elts=items):
            return list(map(read, items))
        case ast.Tuple(elts=items):
            return tuple(map(read, items))
        case ast.BinOp(left=left, op=ast.Div(), right=right):
            return ast.literal_eval(left) / ast.literal_eval(right)
    try:
        return ast.literal_eval(node)
    except ValueError:
        text = ast.unparse(node)
        quoted = f"policy({text!r})" if text.endswith(".zip") else repr(text)
        raise ValueError(f"{text} is not a literal or a spec; for a file, use {quoted}") from None


def options_of(factory: Callable[..., Any]) -> list[inspect.Parameter]:
    """A factory's parameters, with those that a class passes on to its parent in `**options`."""
    own = list(inspect.signature(factory).parameters.values())
    if own and own[-1].kind is own[-1].VAR_KEYWORD and isinstance(factory, type):
        parents = [cls for cls in factory.__mro__[:-1] if "__init__" in vars(cls)][1:]
        inherited = options_of(parents[0]) if parents else []
        if inherited and all(option.kind is option.KEYWORD_ONLY for option in inherited):
            return own[:-1] + inherited
    return own


def bind(call: Call, factory: Callable[..., Any]) -> inspect.BoundArguments:
    """Match a call's arguments to a factory's parameters, or say what does not fit."""
    options = options_of(factory)
    names = [option.name for option in options if option.kind is not option.VAR_POSITIONAL]
    if all(option.kind is not option.VAR_KEYWORD for option in options):
        for name in call.kwargs:
            if name not in names:
                raise ValueError(
                    f"{call.name} has no option {name!r}. {checks.suggestion(name, names)}"
                )
    try:
        return inspect.Signature(options).bind(*call.args, **call.kwargs)
    except TypeError as error:
        raise ValueError(f"{call.name}: {error}. Write {usage(call.name, factory)}.") from None


def usage(name: str, factory: Callable[..., Any]) -> str:
    """A factory's name with its options and their defaults."""
    options = [str(option.replace(annotation=option.empty)) for option in options_of(factory)]
    return f"{name}({', '.join(options)})" if options else name

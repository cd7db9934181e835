"""Proving that a player's methods use only what means the same compiled.

It follows every branch, whether or not any match would take it, and works out the kind of each
variable. It reads instructions and not source, so a class typed at a prompt is checked too.
"""

import dis
import functools
import inspect
from collections.abc import Callable
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from ...inspecting import players_in
from ..internals import constant_in, instructions_of, ir
from ..layout import NotCompilable, PackedGame
from ..source import describe_line, plain_function
from . import kinds, operations
from .kinds import GAME, INNER_PLAYER, NOTHING, RNG, SELF, Kind, Method, Table, Unsafe, Unusable

BUILDS_AN_OBJECT = "It builds a list, dict or function. Use a tuple, or a list that reset has made."
Variables = dict[str, Kind]
MATRIX_METHODS = {"redraw": (GAME, RNG), "observe": (GAME, int, int)}
STONE_METHODS = MATRIX_METHODS | {
    "observe": (GAME, int, int, bool),
    "plan": (GAME, int, int),
    "finish": (GAME, bool),
    "abandon": (GAME,),
}


class SubsetCheck:
    """Raises NotCompilable, naming a line, unless all of `methods` are safe."""

    def __init__(self, player: Any, game: PackedGame, methods: list[str]) -> None:
        self.player, self.game = player, game
        self.signatures = STONE_METHODS if game.is_stones else MATRIX_METHODS
        self.written: set[str] = set()
        """The attributes that the methods may change."""
        self.constants: list[tuple[str, Callable[[], object], object]] = []
        """What is frozen into the code: its name, a way to read it again, and its value."""
        self._running: list[FunctionType] = []
        self._followed = functools.cache(self._follow)
        self._writers: set[FunctionType] = set()
        """The functions that change a list or an array, themselves or through a call."""
        self._writes = 0
        for name in methods:
            try:
                self._call_method(Method(SELF, name), self.signatures[name])
            except Unsafe as error:
                raise NotCompilable(str(error)) from None

    def _call(self, function: FunctionType, arguments: tuple[Kind, ...]) -> Kind:
        returned = self._followed(function, arguments)
        if function in self._writers:
            self._note_write()
        return returned

    def _note_write(self) -> None:
        self._writes += 1
        self._writers.update(self._running)

    def _follow(self, function: FunctionType, arguments: tuple[Kind, ...]) -> Kind:
        """The kind that a function returns, from visiting its blocks until nothing changes."""
        if function in self._running:
            raise Unsafe(f"{function.__name__} calls itself. Write a loop instead.")
        arguments = _with_defaults(function, arguments)
        code = _instructions(function)
        self._running.append(function)
        entering: dict[int, Variables] = {min(code.blocks): {}}
        waiting, returned = {min(code.blocks)}, {}
        while waiting:
            waiting.remove(label := min(waiting))
            variables, block = dict(entering[label]), code.blocks[label]
            unfinished: set[str] = set()
            for step in block.body:
                try:
                    writes = self._writes
                    self._step(step, variables, arguments, code)
                    _follow_array_arithmetic(step, variables, unfinished, self._writes > writes)
                except Unsafe as error:
                    place = describe_line(function.__code__.co_filename, step.loc.line)
                    raise NotCompilable(f"See {place}. {error}") from None
            if isinstance(block.terminator, ir.Return):
                returned[label] = variables[block.terminator.value.name]
            for target in block.terminator.get_targets():
                before = entering.get(target, variables)
                common = before.keys() & variables.keys()
                merged = {name: kinds.either(before[name], variables[name]) for name in common}
                if entering.get(target) != merged:
                    entering[target] = merged
                    waiting.add(target)
        self._running.pop()
        return functools.reduce(kinds.either, returned.values()) if returned else NOTHING

    def _step(
        self, step: Any, variables: Variables, arguments: tuple[Kind, ...], code: Any
    ) -> None:
        def read(variable: Any) -> Kind:
            if variable.name not in variables:
                name = variable.name.partition(".")[0]
                raise Unsafe(f"{name} may have no value yet. Give it one before the if or loop.")
            return _usable(variables[variable.name])

        match step:
            case ir.Assign(value=ir.Arg(index=index)):
                variables[step.target.name] = arguments[index]
            case ir.Assign(value=ir.Var()):
                variables[step.target.name] = read(step.value)
            case ir.Assign(value=ir.Const(value=value)):
                variables[step.target.name] = _usable(_constant(value, repr(value)))
            case ir.Assign(value=ir.Global() | ir.FreeVar()):
                variables[step.target.name] = _usable(self._global(step.value))
            case ir.Assign(value=ir.Expr()):
                variables[step.target.name] = self._expression(step.value, read, code)
            case ir.SetItem():
                place = operations.indexed(read(step.target), read(step.index))
                self._change(place if isinstance(place, Table) else read(step.target))
                operations.check_store(place, read(step.value))
            case ir.SetAttr():
                self._set_attribute(read(step.target), step.attr, read(step.value))
            case ir.Jump() | ir.Branch() | ir.Return() | ir.Raise():
                pass
            case _:
                raise Unsafe("This statement is not compiled. Use assignments, if, for and while.")

    def _expression(self, expression: Any, read: Callable[[Any], Kind], code: Any) -> Kind:
        match expression.op:
            case "binop":
                return operations.binary(expression.fn, read(expression.lhs), read(expression.rhs))
            case "inplace_binop":
                left, right = read(expression.lhs), read(expression.rhs)
                result = operations.binary(expression.immutable_fn, left, right)
                if not isinstance(left, Table):
                    return result
                if isinstance(right, Table):
                    raise Unsafe("It updates an array with another. Write a[:] = a + b.")
                self._change(left)
                operations.check_store(left, result)
                return left
            case "unary":
                return operations.unary(expression.fn, read(expression.value))
            case "getitem":
                return operations.indexed(read(expression.value), read(expression.index))
            case "static_getitem":
                return read(expression.value)[expression.index]
            case "exhaust_iter":
                packed = read(expression.value)
                fits = isinstance(packed, tuple) and len(packed) == expression.count
                return packed if fits else (operations.item_of(packed),) * expression.count
            case "build_tuple":
                return tuple(map(read, expression.items))
            case "getiter":
                return kinds.Loop(operations.item_of(read(expression.value)))
            case "iternext" | "cast":
                return read(expression.value)
            case "pair_first":
                return read(expression.value).item
            case "pair_second":
                return bool
            case "getattr":
                return _usable(self._attribute(read(expression.value), expression.attr))
            case "call":
                if expression.kws or expression.vararg or expression.varkwarg:
                    raise Unsafe("Pass every argument by position, and without *.")
                callee, arguments = read(expression.func), tuple(map(read, expression.args))
                if isinstance(callee, Method):
                    return self._call_method(callee, arguments)
                return self._call_function(constant_in(code, expression.func), arguments)
        raise Unsafe(BUILDS_AN_OBJECT)

    def _freeze(self, name: str, read: Callable[[], object]) -> Kind:
        value = read()
        self.constants.append((name, read, value))
        return _constant(value, name)

    def _global(self, named: Any) -> Kind:
        function, name = self._running[-1], named.name
        if isinstance(named, ir.FreeVar):
            cell = (function.__closure__ or ())[named.index]
            return self._freeze(name, lambda: cell.cell_contents)
        if name in function.__globals__:
            return self._freeze(name, lambda: function.__globals__.get(name))
        return kinds.FUNCTION if callable(named.value) else Unusable(f"{name} is not defined.")

    def _attribute(self, owner: Kind, name: str) -> Kind:
        if isinstance(owner, ModuleType) and hasattr(owner, name):
            if plain_function(getattr(owner, name)):
                raise Unsafe(f"Import the function itself: from {owner.__name__} import {name}.")
            return self._freeze(f"{owner.__name__}.{name}", lambda: getattr(owner, name, None))
        if owner == SELF:
            return self._own_attribute(name)
        if owner == GAME and name in self.game.fields:
            return kinds.kind_of(getattr(self.game.game, name), f"game.{name}")
        if owner == INNER_PLAYER and name == "strategy":
            return Table(float, is_array=False, writable=False)
        if owner in (RNG, INNER_PLAYER) or isinstance(owner, Table):
            return Method(owner, name)
        raise Unsafe(f"Compiled code cannot read .{name} here. Copy it to self in reset.")

    def _own_attribute(self, name: str) -> Kind:
        cls, own = type(self.player), name in vars(self.player)
        value = inspect.getattr_static(self.player, name, cls)
        if value is cls:
            raise Unsafe(f"self.{name} does not exist yet. Set it in reset.")
        if not own:
            kind = self._freeze(f"{cls.__name__}.{name}", lambda: getattr(cls, name, None))
            if isinstance(value, FunctionType):
                return Method(SELF, name)
            if not isinstance(value, staticmethod | classmethod):
                return kinds.kind_of(value, f"self.{name}") if isinstance(kind, tuple) else kind
        if callable(value) or not own:
            raise Unsafe(f"self.{name} is not a plain method. Define it with def name(self, ...).")
        if players_in(value):
            return Table(INNER_PLAYER, False, False) if np.iterable(value) else INNER_PLAYER
        kind = kinds.kind_of(value, f"self.{name}", writable=True)
        if name == "strategy" and isinstance(kind, Table) and kind.item is not float:
            if kind.is_array:
                raise Unsafe("self.strategy is an array of integers. Make it of floats in reset.")
            return Table(float, False, kind.writable, kind.attributes)
        return kind

    def _set_attribute(self, owner: Kind, name: str, value: Kind) -> None:
        if owner != SELF:
            raise Unsafe("It changes something other than self. Keep all the state on self.")
        place = _usable(self._own_attribute(name))
        if place not in operations.SCALARS:
            raise Unsafe(f"It replaces self.{name}. Change its entries instead, in a for loop.")
        operations.check_store(place, value)
        self.written.add(name)

    def _change(self, table: Kind) -> None:
        if not (isinstance(table, Table) and table.writable):
            raise Unsafe(
                "It changes a tuple, or what is not the player's own. Copy that to a list on self "
                "in reset."
            )
        self._note_write()
        self.written |= {name.removeprefix("self.") for name in table.attributes}

    def _call_method(self, method: Method, arguments: tuple[Kind, ...]) -> Kind:
        if method.owner == SELF:
            self._own_attribute(method.name)
            return self._call(getattr(type(self.player), method.name), (SELF, *arguments))
        if isinstance(method.owner, Table):
            return operations.array_method(method.owner, method.name, arguments)
        if method == Method(RNG, "random") and not arguments:
            return float
        if method.owner == INNER_PLAYER and arguments == self.signatures.get(method.name):
            return NOTHING
        raise Unsafe(
            f"This call of .{method.name} is not compiled. Draw with rng.random() alone, and call "
            "another player as the engine would."
        )

    def _call_function(self, function: Any, arguments: tuple[Kind, ...]) -> Kind:
        if hasattr(function, "compiled_as"):  # One of ours, with a compiled twin.
            self._change(arguments[0])
            return NOTHING
        helper = plain_function(function)
        if helper is None:
            return operations.library_call(function, arguments)
        return self._call(helper, arguments)


def _follow_array_arithmetic(
    step: Any, variables: Variables, unfinished: set[str], has_written: bool
) -> None:
    """Refuse a write while array arithmetic is `unfinished`, and bring that set up to date.

    Numba works out all of `a * 2 + f(a)` after the call, so it would see what `f` did to `a`.
    """
    unfinished -= {variable.name for variable in step.list_vars()}
    if has_written and unfinished:
        raise Unsafe(
            "It changes a list or an array in the middle of arithmetic on arrays. Make that call "
            "on a line of its own."
        )
    is_arithmetic = isinstance(step, ir.Assign) and getattr(step.value, "op", "") == "binop"
    if is_arithmetic and step.target.is_temp and isinstance(variables[step.target.name], Table):
        unfinished.add(step.target.name)


def _usable(kind: Kind) -> Kind:
    if isinstance(kind, Unusable):
        raise Unsafe(kind.reason)
    return kind


def _constant(value: object, name: str) -> Kind:
    if type(value) is tuple:
        return tuple(_usable(_constant(item, name)) for item in value)
    if isinstance(value, CodeType):
        return Unusable(BUILDS_AN_OBJECT)
    if isinstance(value, list | np.ndarray):
        return Unusable(f"{name} could change. Make it a tuple, or copy it to self in reset.")
    return kinds.SLICE if isinstance(value, slice) else kinds.kind_of(value, name)


def _with_defaults(function: FunctionType, arguments: tuple[Kind, ...]) -> tuple[Kind, ...]:
    parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
    rest = parameters[len(arguments) :]
    if (
        len(arguments) > len(parameters)
        or any(p.kind not in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD) for p in parameters)
        or any(p.default is p.empty for p in rest)
    ):
        raise Unsafe(f"Give {function.__name__} plain parameters, and an argument for each.")
    return arguments + tuple(_constant(p.default, p.name) for p in rest)


def _instructions(function: FunctionType) -> Any:
    line = function.__code__.co_firstlineno
    try:
        for step in dis.get_instructions(function):
            line = (step.positions and step.positions.lineno) or line
            if step.opname in ("STORE_GLOBAL", "STORE_DEREF", "YIELD_VALUE"):
                raise Unsafe
        line = function.__code__.co_firstlineno
        return instructions_of(function)
    except Exception as error:
        line = getattr(getattr(error, "loc", None), "line", line)
        raise NotCompilable(
            f"See {describe_line(function.__code__.co_filename, line)}. Use only assignments, if, "
            "for and while. Set each variable before it is used, and keep all the state on self."
        ) from None

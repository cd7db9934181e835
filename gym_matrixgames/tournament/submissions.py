"""What a student hands in: its files, and which of them has the player. No code is run here."""

import ast
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import gym_matrixgames_agents as agents
from gym_matrixgames.support.files import read_bytes

_OUR_BASES = {"Player", "StonePlayer", "PolicyLearner", *agents.__all__}
_HELPER = re.compile(r"_|train\.py$|tests?(_|\.py$|$)")
"""How the names of classes, files and folders start whose players are a last resort."""
_LEFT_BY_WINDOWS = ("desktop.ini", "Thumbs.db")


def submissions_in(folder: Path) -> list[Path]:
    """Everything in a class's folder, apart from hidden files, shared helpers and results."""
    found = [
        path
        for path in sorted(folder.iterdir())
        if not (path.name.startswith("_") or _is_clutter(path) or _holds_results(path))
    ]
    if not any(map(_python_files, found)):
        raise ValueError(f"{folder} holds no submission. Put a .py file in it for each player.")
    return found


def files_of(submission: Path) -> list[Path]:
    if not submission.is_dir():
        return [submission]
    found = []
    for folder, inner, names in os.walk(submission):
        inner[:] = [name for name in inner if not _is_clutter(Path(folder, name))]
        found += [Path(folder, name) for name in names if not _is_clutter(Path(folder, name))]
    return sorted(found)


def _is_clutter(path: Path) -> bool:
    is_hidden = path.name.startswith(".") or path.name in ("__pycache__", "__MACOSX")
    return is_hidden or path.name in _LEFT_BY_WINDOWS or (path / "pyvenv.cfg").exists()


def _python_files(submission: Path) -> list[Path]:
    return [path for path in files_of(submission) if path.suffix == ".py"]


def _holds_results(path: Path) -> bool:
    return path.is_dir() and not _python_files(path) and any(path.rglob("manifest.json"))


@dataclass(frozen=True)
class Class:
    """A class as its source shows it."""

    file: Path
    name: str
    bases: frozenset[str]
    reacts: bool
    """Whether it defines `observe` or `plan`."""
    imports: frozenset[str]
    """Every name in its file's import statements."""
    is_in_a_script: bool
    """Whether importing its file runs a loop, or a call whose result is not kept."""


def find_player(submission: Path) -> Class:
    """Find the player that no other derives from, or raise an error that says why there is none."""
    own = _python_files(submission)
    if not own:
        raise ValueError(_why_not_python(submission))
    classes, broken = _read(own, submission.parent)
    players = [each for each in _players_among(classes) if each.file in own]
    # A base class from an installed package cannot be read, but these methods give it away.
    players = players or [
        each for each in classes if each.file in own and each.reacts and each.bases
    ]
    # The real player may be in a broken file, and its base class must not play in its place.
    bases = "|".join(_OUR_BASES | {each.name for each in players})
    for file, error in broken.items():
        text = file.read_text(encoding="latin-1").replace("\0", "") if file.is_file() else ""
        if not players or (
            re.search(rf"class .*\b({bases})\b", text) and not _is_helper(file, submission)
        ):
            raise error
    if not players:
        raise ValueError(
            f"{submission.name} has no player. Derive a class from mg.Player or mg.StonePlayer. "
            "If it is a helper, start its name with _."
        )

    return _choose(
        [p for p in players if not _is_helper(p.file / p.name, submission)] or players,
        classes,
        submission,
    )


def _choose(players: list[Class], classes: list[Class], submission: Path) -> Class:
    """Pick the one player that is left once base classes and stray copies are dropped.

    Where that leaves a doubt, raise ValueError, so that nobody plays.
    """

    def replaces(child: Class, base: Class) -> bool:
        # A script or a deeper file may derive from the real player, to train or to try it.
        is_plain = not child.is_in_a_script and len(child.file.parts) <= len(base.file.parts)
        is_sure = child.file == base.file or not base.reacts or is_plain
        return is_sure and base in _bases_of(child, classes)

    def is_stray(copy: Class, player: Class) -> bool:
        is_linked = copy.file.stem in player.imports or player.file.stem in copy.imports
        return len(copy.file.parts) > len(player.file.parts) and not is_linked

    left = [p for p in players if not any(replaces(other, p) for other in players)] or players
    first, *others = (p for p in left if not any(is_stray(p, other) for other in left))
    if others:
        names = (f"{p.name} in {p.file.relative_to(submission.parent)}" for p in (first, *others))
        raise ValueError(
            f"{submission.name} has several players: {', '.join(names)}. Keep one, or start the "
            "names of the other classes or files with _."
        )
    return first


def _why_not_python(submission: Path) -> str:
    suffixes = {path.suffix.lower() for path in files_of(submission)}
    if ".ipynb" in suffixes:
        return "A notebook cannot play. Save the player's class, with its imports, as a .py file."
    if not suffixes.isdisjoint({".zip", ".rar", ".7z", ".gz", ".tar"}):
        return "An archive cannot play. Unpack it into a folder."
    return (
        f"{submission.name} is neither a .py file nor a folder with one. If it is no submission, "
        "start its name with _."
    )


def _is_helper(path: Path, submission: Path) -> bool:
    return any(map(_HELPER.match, path.relative_to(submission).parts))


def _read(files: list[Path], shared: Path) -> tuple[list[Class], dict[Path, Exception]]:
    """The classes of these files and of those that they import from `shared`, and the errors."""
    classes: dict[tuple[Path, str], Class] = {}
    broken: dict[Path, Exception] = {}
    waiting = list(files)
    for file in waiting:
        try:
            tree = _parse(file)
        except (SyntaxError, ValueError) as error:
            broken |= {file: error} if file in files else {}
            continue
        statements = list(_run_on_import(tree.body))
        modules = [module for statement in statements for module in _imported_by(statement)]
        for module in filter(None, modules):
            path = shared.joinpath(*module.split("."))
            sources = Path(f"{path}.py"), path / "__init__.py"
            waiting += [each for each in sources if each.is_file() and each not in waiting]
        imports = frozenset(name for module in modules for name in module.split("."))
        is_script = any(map(_does_work, statements))
        aliases: dict[str, str] = {}
        for statement in statements:
            match statement:
                case ast.Assign(targets=[ast.Name(id=alias)], value=value):
                    aliases[alias] = _last_name(value, aliases)
                case ast.ImportFrom(names=names):
                    aliases |= {each.asname: each.name for each in names if each.asname}
                case ast.ClassDef(name=name, bases=bases, body=body):
                    reacts = any(getattr(s, "name", "") in ("observe", "plan") for s in body)
                    parents = frozenset(_last_name(base, aliases) for base in bases)
                    classes[file, name] = Class(file, name, parents, reacts, imports, is_script)
    return list(classes.values()), broken


def _parse(file: Path) -> ast.Module:
    if b"\0" in (source := read_bytes(file)):
        raise ValueError(f"{file} is not in UTF-8, so Python cannot run it. Save it as UTF-8.")
    try:
        return ast.parse(source, file)
    except (RecursionError, MemoryError):
        raise ValueError(f"{file} is nested too deeply for Python.") from None


def _run_on_import(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements that an import runs, with those inside `if`, `try` and `with`."""
    for statement in statements:
        yield statement
        is_main = isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test)
        if isinstance(statement, ast.If | ast.Try | ast.With) and not is_main:
            yield from _run_on_import([*statement.body, *getattr(statement, "orelse", ())])


def _imported_by(statement: ast.stmt) -> list[str]:
    """The full name of everything that may be a module."""
    if isinstance(statement, ast.ImportFrom):
        inner = (f"{statement.module or ''}.{each.name}" for each in statement.names)
        return [statement.module or "", *inner]
    return [each.name for each in statement.names] if isinstance(statement, ast.Import) else []


def _does_work(statement: ast.stmt) -> bool:
    is_call = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)
    return is_call or isinstance(statement, ast.For | ast.While)


def _last_name(node: ast.expr, aliases: dict[str, str]) -> str:
    """`Player` for `mg.Player`, and for any alias of it."""
    if isinstance(node, ast.Name):
        return aliases.get(node.id, node.id)
    return node.attr if isinstance(node, ast.Attribute) else ""


def _bases_of(child: Class, classes: list[Class]) -> list[Class]:
    """The direct bases of a class, each sought first in its own file and then in the others."""
    found = []
    for base in child.bases:
        named = [each for each in classes if each.name == base and each is not child]
        found += [each for each in named if each.file == child.file] or named
    return found


def _players_among(classes: list[Class]) -> list[Class]:
    players = [each for each in classes if each.bases & _OUR_BASES]
    for player in players:
        players += [c for c in classes if c not in players and player in _bases_of(c, classes)]
    return players

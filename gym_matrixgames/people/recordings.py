"""People's games, read from move logs."""

import functools
import os
import re
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from gym_matrixgames.games.files.cells import COMMA, POINT, number, tidy
from gym_matrixgames.games.matrix import GameSeat
from gym_matrixgames.support.types import File
from gym_matrixgames_agents import checks

from .codes import Codes, whole_number
from .sheets import Sheet, find_sheet, heading, read_log

Columns = dict[str, list[str]]
"""The cells of each column that is used, by what it holds."""

COLUMNS = ("move", "opponent_move", "person", "round", "group", "payoff")
USUAL_HEADINGS = {
    "person": re.compile(r"(person|subject|participant)(_?(id|number|no))?|id"),
    "round": re.compile(r"(round|trial|period)(_?(id|number|no|index))?"),
}
PAYOFF_ROUNDING = 0.01
"""The share of the game's range of payoffs by which a spreadsheet may have rounded one."""


class Recording(NamedTuple):
    person: str
    group: str
    rounds: list[tuple[int, int]]
    """The person's move and the other side's, in the order of play."""
    left_out: int


class LogReader:
    """Reads logs of a `game` that is seen from the person's seat.

    Attributes:
        notes: What was made of the columns and codes.
        doubts: Those of the notes that may mean a wrong reading.
    """

    def __init__(
        self,
        game: GameSeat,
        columns: Mapping[str, str] | None = None,
        codes: Mapping[object, object] | None = None,
        opponent_codes: Mapping[object, object] | None = None,
    ) -> None:
        for name, given in (
            ("columns", columns),
            ("codes", codes),
            ("opponent_codes", opponent_codes),
        ):
            if not isinstance(given, Mapping | None):
                raise ValueError(f"{name} must be a dict, not {given!r}.")
        self.game = game
        self.named = {
            checks.one_of("column", heading(str(role)), COLUMNS): heading(str(name))
            for role, name in (columns or {}).items()
        }
        self.codes = {
            "move": Codes(game.labels, codes or {}, "codes"),
            "opponent_move": Codes(game.opponent_labels, opponent_codes, "opponent_codes")
            if opponent_codes
            else Codes(game.opponent_labels, codes or {}, "codes"),
        }
        self.notes: dict[str, None] = {}
        self.doubts: dict[str, None] = {}

    def _note(self, text: str, doubtful: bool = False) -> None:
        self.notes[text] = None
        if doubtful:
            self.doubts[text] = None

    def read(self, content: bytes | str, name: str) -> list[Recording]:
        needed = [self.named.get(role, role) for role in COLUMNS[:2]]
        sheet = find_sheet(content, lambda headings: set(needed) <= set(headings))
        if sheet is None:
            raise ValueError(
                f"it needs the columns {needed[0]!r}, for the person, and {needed[1]!r}, for the "
                "other side. If they have other headings, name them with columns= (--column "
                "move=HEADING --column opponent_move=HEADING)."
            )
        columns, lines = self._columns(sheet), [line for line, _ in sheet.rows]
        mine, theirs = (self._moves(sheet, role, columns[role]) for role in COLUMNS[:2])
        played = {
            i: pair for i, pair in enumerate(zip(mine, theirs, strict=True)) if min(pair) >= 0
        }
        if not played:
            raise ValueError(
                "it has no round with both moves. Fill them in, or leave the file out."
            )
        fits = functools.cache(functools.partial(_is_due, self.game))
        for i, word in enumerate(columns.get("payoff", ())):
            if i in played and not fits(word, played[i]):
                raise ValueError(
                    f"line {lines[i]} has the payoff {word}, but those moves pay the person "
                    f"{self.game.payoffs[played[i]]:g} here. Name the game that was played "
                    "(--game) and the person's seat (--person-seat). If the column holds something "
                    "else, rename it."
                )
        people: dict[str, list[int]] = {}
        for i, person in enumerate(columns.get("person", [name] * len(lines))):
            if not person:
                raise ValueError(f"line {lines[i]} has no person. Write the name on every line.")
            people.setdefault(person, []).append(i)
        recordings = []
        for person, own in people.items():
            rounds = [played[i] for i in _in_order(own, columns, lines) if i in played]
            group = _group(person, own, columns)
            recordings.append(Recording(person, group, rounds, len(own) - len(rounds)))
        return recordings

    def _columns(self, sheet: Sheet) -> Columns:
        used = {role: name for role in COLUMNS if (name := self._heading_of(role, sheet))}
        if renamed := [f"{name} as {role}" for role, name in used.items() if name != role]:
            self._note(f"Read the column {', '.join(renamed)}.")
        known = {*used.values(), "", *["version"] * sheet.is_ours}
        if ignored := [name for name in sheet.headings if name not in known]:
            unnamed = [role for role in USUAL_HEADINGS if role not in used]
            hint = (
                f" If one holds the {' or the '.join(unnamed)}, name it with columns= (--column)."
            )
            self._note(
                f"Ignored the columns: {', '.join(ignored)}.{hint * bool(unnamed)}", bool(unnamed)
            )
        return {role: sheet.column(name) for role, name in used.items()}

    def _heading_of(self, role: str, sheet: Sheet) -> str | None:
        if role in self.named:
            return checks.one_of("heading", self.named[role], filter(None, sheet.headings))
        free = [name for name in sheet.headings if name not in self.named.values()]
        if role in free or role not in USUAL_HEADINGS:
            return role if role in free else None
        found = list(filter(USUAL_HEADINGS[role].fullmatch, free))
        if "id" in found and len(set(sheet.column("id"))) == len(sheet.rows) > 1:
            found.remove("id")  # It numbers the lines.
        if len(found) > 1:
            raise ValueError(
                f"the columns {' and '.join(found)} could each hold the {role}. Choose one with "
                f"columns= (--column {role}={found[0]})."
            )
        return found[0] if found else None

    def _moves(self, sheet: Sheet, role: str, words: list[str]) -> list[int]:
        """Each line's move, or -1."""
        places: dict[str, str] = {}
        for (line, _), word in zip(sheet.rows, words, strict=True):
            if word not in places:
                places[word] = f"line {line}, {role}"
        codes = self.codes[role]
        moves = codes.read(places, from_zero=sheet.is_ours)
        meant = {
            word: codes.labels[move] for word, move in sorted(moves.items(), key=lambda m: m[1])
        }
        meant |= {word: "no move" for word in places if word and word not in moves}
        if coded := [
            f"{w} as {label}" for w, label in meant.items() if w.casefold() != label.casefold()
        ]:
            numbered = any(word.isdigit() and word != meant[word] for word in moves)
            unsure = numbered and not (codes.given or sheet.is_ours)
            hint = " If they mean other moves, pass codes= (--code)." * unsure
            self._note(f"In {role}, read {', '.join(coded)}.{hint}", unsure)
        return [moves.get(word, -1) for word in words]


def read_recordings(files: File | Iterable[File], reader: LogReader) -> list[Recording]:
    """Everybody who played a whole round."""
    found: list[Recording] = []
    homes: dict[str, Path] = {}
    for path in _paths(files):
        content = read_log(path)
        try:
            recordings = reader.read(content, str(path))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        for recording in recordings:
            if homes.setdefault(recording.person, path) != path:
                raise ValueError(
                    f"The person {recording.person!r} is in both {homes[recording.person]} and "
                    f"{path}. Put one game in one file, and give different games different names."
                )
            if recording.rounds:
                found.append(recording)
            else:
                warning = f"{recording.person!r} has no round with both moves, and is left out."
                warnings.warn(warning, stacklevel=3)
    _check_spelling("person", homes)
    _check_spelling("group", (recording.group for recording in found))
    return found


def _check_spelling(column: str, names: Iterable[str]) -> None:
    """A slip in typing must not split one person or group into two."""
    seen: dict[str, str] = {}
    for name in names:
        plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
        if seen.setdefault(plain, name) != name:
            raise ValueError(
                f"The {column} {seen[plain]!a} is also written {name!a}. Use one spelling, or "
                "names that differ in more than letter case and spaces."
            )


def _paths(files: File | Iterable[File]) -> list[Path]:
    paths: dict[Path, Path] = {}
    for file in [files] if isinstance(files, str | os.PathLike) else checks.listed("path", files):
        if not isinstance(file, str | os.PathLike):
            raise ValueError(f"path must name a file, or list several, but it has {file!r}.")
        if (place := Path(file).resolve()) in paths:
            raise ValueError(f"{file} is given twice. Name each file once.")
        paths[place] = Path(file)
    return list(paths.values())


def _is_due(game: GameSeat, word: str, moves: tuple[int, int]) -> bool:
    """A log does not name its game or seat, but its payoffs give a wrong one away."""
    readings = [number(tidy(word), mark) for mark in (POINT, COMMA)]
    errors = [abs(paid - game.payoffs[moves]) for paid in readings if paid is not None]
    return not errors or bool(min(errors) <= PAYOFF_ROUNDING * game.span)


def _in_order(own: list[int], columns: Columns, lines: list[int]) -> list[int]:
    """One person's rows, by round."""
    if "round" not in columns:
        return own
    rows: dict[int, int] = {}
    for i in own:
        if (n := whole_number(word := columns["round"][i])) is None:
            raise ValueError(f"line {lines[i]}: {word!r} is not a round. Use whole numbers.")
        if rows.setdefault(n, i) != i:
            raise ValueError(
                f"lines {lines[rows[n]]} and {lines[i]} both have round {n} of one person. Remove "
                "one, or name the column that tells the games apart (--column person=HEADING)."
            )
    return [rows[n] for n in sorted(rows)]


def _group(person: str, own: list[int], columns: Columns) -> str:
    groups = sorted({columns["group"][i] for i in own} - {""}) if "group" in columns else []
    if len(groups) > 1:
        raise ValueError(
            f"{person!r} is in the groups {groups[0]!r} and {groups[1]!r}. Give each game one "
            "group, and a name of its own in the column 'person'."
        )
    return groups[0] if groups else ""

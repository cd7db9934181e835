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

from .codes import Codes
from .layouts import Columns, in_order, lengthened, named_by, partners, refuse_wide, split_by
from .sheets import Sheet, find_sheet, heading, read_log

COLUMNS = ("move", "opponent_move", "person", "round", "group", "payoff", "game", "pair")
USUAL_HEADINGS = {
    "person": re.compile(r"(person|subject|participant)(_?(id|number|no|code))?|id"),
    "round": re.compile(r"(round|trial|period)(_?(id|number|no|index))?"),
    "game": re.compile(r"(super_?)?game(_?(id|number|no|index))?"),
    "pair": re.compile(r"(pair|dyad)(_?(id|number|no))?"),
}
SHOWN_HEADINGS = 8
PAYOFF_ROUNDING = 0.01
"""The share of the game's range of payoffs by which a spreadsheet may have rounded one."""


class Recording(NamedTuple):
    """One game of one person."""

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
        sheet = self._sheet(content)
        columns, lines = self._columns(sheet, name)
        mine = self._moves(sheet, lines, "move", columns["move"])
        if "opponent_move" in columns:
            theirs = self._moves(sheet, lines, "opponent_move", columns["opponent_move"])
        else:
            self._check_symmetric()
            theirs = [-1 if i is None else mine[i] for i in partners(columns, lines)]
        played = {
            i: pair for i, pair in enumerate(zip(mine, theirs, strict=True)) if min(pair) >= 0
        }
        if not played:
            raise ValueError(
                "it has no round with both moves. Fill them in, or leave the file out."
            )
        fits = functools.cache(functools.partial(_payoff_fits, self.game))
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
            group = _group(person, own, columns)
            for game in split_by(("game", "pair"), own, columns, lines):
                rounds = [played[i] for i in in_order(game, columns, lines).values() if i in played]
                recordings.append(Recording(person, group, rounds, len(game) - len(rounds)))
        if (
            "game" in columns
            and "game" not in self.named
            and len(recordings) == len(lines) > len(people)
        ):
            raise ValueError(
                "each of its games has one line, so that column may count rounds. Say which it "
                "is with columns= (--column round=HEADING, or --column game=HEADING)."
            )
        return recordings

    def _sheet(self, content: bytes | str) -> Sheet:
        def has(role: str, headings: list[str]) -> bool:
            if role in self.named:
                return bool(named_by(self.named[role], headings))
            return any(map(USUAL_HEADINGS.get(role, re.compile(role)).fullmatch, headings))

        def fits(headings: list[str]) -> bool:
            by_pair = "opponent_move" not in self.named and has("pair", headings)
            return has("move", headings) and (has("opponent_move", headings) or by_pair)

        if sheet := find_sheet(content, fits):
            return sheet
        move, other = (self.named.get(role, role) for role in COLUMNS[:2])
        raise ValueError(
            f"it needs the columns {move!r}, for the person, and {other!r}, for the other side. "
            "If they have other headings, name them with columns= (--column move=HEADING --column "
            "opponent_move=HEADING). If partners each have their own line, name their pair's "
            "column instead of the second (--column pair=HEADING). If each round has columns of "
            'its own, write * for its number (--column "move=app.*.player.choice").'
        )

    def _columns(self, sheet: Sheet, file: str) -> tuple[Columns, list[int]]:
        """The cells of each person's round, and the line that each came from."""
        used = {role: name for role in COLUMNS[:-1] if (name := self._heading_of(role, sheet))}
        has_pairs = "opponent_move" not in used or "pair" in self.named
        if has_pairs and (pair := self._heading_of("pair", sheet)):
            used["pair"] = pair
        if renamed := [f"{name} as {role}" for role, name in used.items() if name != role]:
            self._note(f"Read the column {', '.join(renamed)}.")
        is_wide = any("*" in name for name in used.values())
        known = {each for name in used.values() for each in named_by(name, sheet.headings).values()}
        known |= {"", *["version"] * sheet.is_ours}
        if ignored := [name for name in sheet.headings if name not in known]:
            if is_wide or "round" not in used or len(set(sheet.column(used["round"]))) == 1:
                refuse_wide(used, ignored)
            wanted = ["person"] if is_wide else ["person", "round"]
            note = f"Ignored the columns: {a_few(ignored)}."
            if unnamed := " or the ".join(role for role in wanted if role not in used):
                note += f" If one holds the {unnamed}, name it with columns= (--column)."
            self._note(note, bool(unnamed))
        if is_wide:
            return lengthened(sheet, used, file)
        return {role: sheet.column(n) for role, n in used.items()}, [n for n, _ in sheet.rows]

    def _check_symmetric(self) -> None:
        game = self.game
        if game.labels != game.opponent_labels or (game.payoffs != game.opponent_payoffs.T).any():
            raise ValueError(
                "its partners each have a line, but this game differs between the two seats. "
                "Name the game that was played (--game), or keep the lines of one seat, and give "
                "them a column opponent_move."
            )

    def _heading_of(self, role: str, sheet: Sheet) -> str | None:
        if role in self.named:
            if not named_by(name := self.named[role], sheet.headings):
                hint = checks.suggestion(name, sheet.headings)
                hint = hint if hint.startswith("Did") else f"It has {a_few(sheet.headings)}."
                raise ValueError(f"Unknown heading {name!r}. {hint}")
            return name
        free = [name for name in sheet.headings if name not in self.named.values()]
        # A column "game" may only name the game, so it does not win over "supergame".
        if (role in free and role != "game") or role not in USUAL_HEADINGS:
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

    def _moves(self, sheet: Sheet, lines: list[int], role: str, words: list[str]) -> list[int]:
        """Each line's move, or -1."""
        places: dict[str, str] = {}
        for line, word in zip(lines, words, strict=True):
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
            hint = " If they mean other moves, pass codes= (--code)." if unsure else ""
            self._note(f"In {role}, read {', '.join(coded)}.{hint}", unsure)
        return [moves.get(word, -1) for word in words]


def read_recordings(files: File | Iterable[File], reader: LogReader) -> list[Recording]:
    """Read the games of everybody who played a whole round, and warn of the other people."""
    found: list[Recording] = []
    homes: dict[str, Path] = {}
    for path in _paths(files):
        content = read_log(path)
        try:
            recordings = reader.read(content, str(path))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        playing = {recording.person for recording in recordings if recording.rounds}
        found += [recording for recording in recordings if recording.person in playing]
        for person in dict.fromkeys(recording.person for recording in recordings):
            if homes.setdefault(person, path) != path:
                raise ValueError(
                    f"The person {person!r} is in both {homes[person]} and {path}. Put all of "
                    "one person's games in one file, with a column 'game'."
                )
            if person not in playing:
                warning = f"{person!r} has no round with both moves, and is left out."
                warnings.warn(warning, stacklevel=3)
    _check_spelling("person", homes)
    _check_spelling("group", (recording.group for recording in found))
    return found


def a_few(headings: list[str]) -> str:
    more = len(headings) - SHOWN_HEADINGS
    return ", ".join(headings[:SHOWN_HEADINGS]) + (f" and {more:,} more" if more > 0 else "")


def _check_spelling(column: str, names: Iterable[str]) -> None:
    """Refuse names that differ only in letter case, spaces or Unicode form.

    A slip in typing must not split one person or group into two.
    """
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


def _payoff_fits(game: GameSeat, word: str, moves: tuple[int, int]) -> bool:
    """Whether the logged payoff `word` is what `moves` pay, or is no number at all.

    A log does not name its game or seat, but its payoffs give a wrong one away.
    """
    readings = [number(tidy(word), mark) for mark in (POINT, COMMA)]
    errors = [abs(paid - game.payoffs[moves]) for paid in readings if paid is not None]
    return not errors or bool(min(errors) <= PAYOFF_ROUNDING * game.span)


def _group(person: str, own: list[int], columns: Columns) -> str:
    groups = sorted({columns["group"][i] for i in own} - {""}) if "group" in columns else []
    if len(groups) > 1:
        raise ValueError(
            f"{person!r} is in the groups {groups[0]!r} and {groups[1]!r}. Give each person "
            "one group, or score each group's lines by themselves."
        )
    return groups[0] if groups else ""

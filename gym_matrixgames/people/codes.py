"""Which move a word in a log stands for."""

import re
from collections.abc import Mapping

from gym_matrixgames.games.files.cells import is_missing
from gym_matrixgames_agents import checks

Labels = tuple[str, ...]
SHOWN_MOVES = 12
_WHOLE = re.compile(r"\+?(\d{1,9})([.,]0{1,2})?")


def whole_number(word: str) -> int | None:
    """The whole number that `word` is, or None. A spreadsheet's 2.0 counts too."""
    found = _WHOLE.fullmatch(word)
    return int(found[1]) if found else None


def in_order(labels: Labels) -> str:
    """A sentence that lists the moves with their numbers, for an error message.

    They are never sorted: a reader who numbers the moves will follow this list.
    """
    shown = [f"{label} ({move})" for move, label in enumerate(labels[:SHOWN_MOVES])]
    return "The moves are " + ", ".join(shown) + (", ..." if labels[SHOWN_MOVES:] else ".")


def moves_called(word: str, labels: Labels) -> list[int]:
    """The moves with just this label; or else with it in another letter case, or this initial."""
    plain = word.casefold()
    exact = [move for move, label in enumerate(labels) if label == word]
    alike = [move for move, label in enumerate(labels) if label.casefold() == plain]
    initial = [move for move, label in enumerate(labels) if label[:1].casefold() == plain]
    return exact or alike or (initial if word.isalpha() else [])


def move_called(word: str, labels: Labels, place: str, remedy: str = "") -> int:
    if len(moves := moves_called(word, labels)) != 1:
        close = checks.suggestion(word, labels)
        parts = close * close.startswith("Did"), in_order(labels), remedy
        raise ValueError(
            f"{place}: {word!r} names {len(moves) or 'none'} of this player's moves. "
            + " ".join(filter(None, parts))
        )
    return moves[0]


def _is_no_move(word: str, labels: Labels) -> bool:
    blank = word.lower() in ("", "none") or is_missing(word)
    return blank and not moves_called(word, labels)


def _key(word: object) -> str:
    number = whole_number(text := str(word).strip())
    return text.casefold() if number is None else str(number)


class Codes:
    """One side's moves, and the codes that a user has given for them with `option`."""

    def __init__(self, labels: Labels, given: Mapping[object, object], option: str) -> None:
        self.labels, self.flag = labels, f"--{option.replace('_', '-').removesuffix('s')}"
        self.option = option
        self.given = {_key(code): self._meant(str(move)) for code, move in given.items()}

    def _meant(self, word: str) -> int | None:
        """The move that the user gave for a code, by label or number, or None for no move."""
        if _is_no_move(word, self.labels):
            return None
        number = whole_number(word)
        if number is not None and number < len(self.labels) and word not in self.labels:
            return number
        remedy = "If the two sides have different moves, add opponent_codes= (--opponent-code)."
        return move_called(word, self.labels, self.option, remedy)

    def read(self, places: dict[str, str], from_zero: bool) -> dict[str, int]:
        """The move of each word, from the words and where each first stands.

        `from_zero` says that numbers count from 0 even where the labels are other numbers.
        """
        coded = {word: self.given[_key(word)] for word in places if _key(word) in self.given}
        rest = [word for word in places if word not in coded and not _is_no_move(word, self.labels)]
        by_label = not from_zero and all(moves_called(word, self.labels) for word in rest)
        moves = {word: self._move(word, places[word], by_label) for word in rest}
        if by_label and all(whole_number(word) in range(len(self.labels)) for word in moves):
            for word, move in moves.items():
                if whole_number(word) != move:
                    raise ValueError(
                        f"{places[word]}: {word!r} could be a label, or a move's number from 0. "
                        f"If the file holds labels, pass {self._as_option(self.labels)}."
                    )
        return moves | {word: move for word, move in coded.items() if move is not None}

    def _move(self, word: str, place: str, by_label: bool) -> int:
        say = f"Say what it stands for with {self.option}= ({self.flag} {word}=MOVE)."
        number = whole_number(word)
        if by_label or number is None:
            return move_called(word, self.labels, place, say)
        if any(code.isdigit() and move is not None for code, move in self.given.items()):
            raise ValueError(f"{place}: other numbers have codes, but {word} has none. {say}")
        if number >= len(self.labels):
            from_one = tuple(str(move + 1) for move in range(len(self.labels)))
            remedy = f"If the file counts from 1, pass {self._as_option(from_one)}."
            raise ValueError(
                f"{place}: there is no move {number}. {in_order(self.labels)} "
                f"{remedy if number == len(self.labels) else say} Also check the game and the seat."
            )
        return number

    def _as_option(self, codes: Labels) -> str:
        pairs = dict(list(zip(codes, self.labels, strict=True))[:SHOWN_MOVES])
        words = (f"{code}={label}" for code, label in pairs.items())
        flags = " ".join(f'{self.flag} "{w}"' if " " in w else f"{self.flag} {w}" for w in words)
        return f"{self.option}={pairs} ({flags})"

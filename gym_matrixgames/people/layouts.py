"""How a log's lines make up games: in which order, with whom, and with how many rounds a line."""

import re

from .codes import whole_number
from .sheets import Sheet

Columns = dict[str, list[str]]
"""The cells of each column that is used, by what it holds. A row is one round of one person."""


def split_by(
    roles: tuple[str, ...], rows: list[int], columns: Columns, lines: list[int]
) -> list[list[int]]:
    """Gather the rows that agree in those of the columns that the log has."""
    present = [role for role in roles if role in columns]
    parts: dict[tuple[object, ...], list[int]] = {}
    for i in rows:
        if empty := [role for role in present if not columns[role][i]]:
            raise ValueError(f"line {lines[i]} has no {empty[0]}. Write it on every line.")
        parts.setdefault(tuple(columns[role][i] for role in present), []).append(i)
    return list(parts.values())


def in_order(own: list[int], columns: Columns, lines: list[int]) -> dict[int, int]:
    """The row of each round, in order, from the rows of one game of one person."""
    if "round" not in columns:
        return dict(enumerate(own))
    rows: dict[int, int] = {}
    for i in own:
        if (n := whole_number(word := columns["round"][i])) is None:
            raise ValueError(f"line {lines[i]}: {word!r} is not a round. Use whole numbers.")
        if rows.setdefault(n, i) != i:
            raise ValueError(
                f"lines {lines[rows[n]]} and {lines[i]} both have round {n} of one person. Remove "
                "one, or name the column that tells the people apart (--column person=HEADING), "
                "or one person's games (--column game=HEADING)."
            )
    return dict(sorted(rows.items()))


def partners(columns: Columns, lines: list[int]) -> list[int | None]:
    """For each row, that of the other person in its pair in the same round, if there is one."""
    if "person" not in columns:
        raise ValueError("its pairs need a column 'person' too. Name it: --column person=HEADING.")
    found: list[int | None] = [None] * len(lines)
    for pair in split_by(("pair", "game"), list(range(len(lines))), columns, lines):
        people = split_by(("person",), pair, columns, lines)
        if len(people) > 2:
            names = ", ".join(columns["person"][own[0]] for own in people[:3])
            raise ValueError(
                f"line {lines[people[2][0]]}: the pair {columns['pair'][pair[0]]!r} has more than "
                f"two people: {names}. Give each pair a name of its own, or name the column that "
                "tells the games apart (--column game=HEADING)."
            )
        if len(people) == 2:
            first, second = (in_order(own, columns, lines) for own in people)
            if "round" not in columns and len(first) != len(second):
                raise ValueError(
                    f"line {lines[pair[0]]}: one of this pair has more lines than the other, so "
                    "their rounds cannot be matched. Add a column 'round'."
                )
            for n in first.keys() & second.keys():
                found[first[n]], found[second[n]] = second[n], first[n]
    return found


def named_by(name: str, headings: list[str]) -> dict[int | None, str]:
    """The headings that a name stands for, by their rounds. A * in it is a round's number."""
    if "*" not in name:
        return {None: name} if name in headings else {}
    pattern = re.compile(r"(\d{1,9})".join(map(re.escape, name.split("*", 1))))
    return {int(found[1]): found[0] for found in map(pattern.fullmatch, headings) if found}


def lengthened(sheet: Sheet, used: dict[str, str], file: str) -> tuple[Columns, list[int]]:
    """Give each round a row, from a log with a line for each person and columns for each round."""
    headings = {role: named_by(name, sheet.headings) for role, name in used.items()}
    rounds = sorted({n for by_round in headings.values() for n in by_round if n is not None})
    columns: Columns = {"person": [f"{file}, line {line}" for line, _ in sheet.rows] * len(rounds)}
    for role, by_round in headings.items():
        columns[role] = []
        for n in rounds:
            # Any other column, such as the person's, may hold for all the rounds.
            name = by_round.get(n) or (None if role.endswith("move") else by_round.get(None))
            if name is None:
                raise ValueError(
                    f"round {n} has no column for the {role}. Write * for the round's number in "
                    "its heading too, and give it a column for every round."
                )
            columns[role] += sheet.column(name)
    columns["round"] = [str(n) for n in rounds for _ in sheet.rows]
    return columns, [line for line, _ in sheet.rows] * len(rounds)


def refuse_wide(used: dict[str, str], ignored: list[str]) -> None:
    """Raise if the moves' column is one of several that differ in a number alone."""

    def without_numbers(name: str) -> str:
        return re.sub(r"_?(\d+|\*)", "", name)

    move = used["move"]
    if twins := [name for name in ignored if without_numbers(name) == without_numbers(move)]:
        if "*" in move:
            raise ValueError(
                f"{move} leaves out the column {twins[0]}, which may hold moves too. Delete such "
                "columns, or give the log a line for each round, with columns 'game' and 'round'."
            )
        flags = " ".join(
            f'--column "{role}={_with_star(used[role], ignored)}"'
            for role in ("move", "opponent_move")
            if role in used
        )
        raise ValueError(
            f"it has the columns {move} and {twins[0]}, as if each round had its own. If so, give "
            f"each its round's number, and write * for that in columns= ({flags}). If not, add a "
            "column 'round'."
        )


def _with_star(name: str, others: list[str]) -> str:
    """Put * for the number in which a heading differs from others."""
    stars = (f"{name[: n.start()]}*{name[n.end() :]}" for n in re.finditer(r"\d+", name))
    return next((star for star in stars if named_by(star, others)), f"{name}_*")

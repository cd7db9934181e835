"""Games as JSON: a list of rows, or an object with the arguments of `Game`."""

import json
from collections.abc import Iterable
from typing import Any

from gym_matrixgames.support.files import stamp
from gym_matrixgames_agents import checks

from ..matrix import Game, from_cells, game_data
from .cells import POINT, number, tidy

FORMAT, VERSION = "gym-matrixgames game", 1
KEYS = ("payoffs", "opponent_payoffs", "name", "row_labels", "column_labels", "format", "version")
PANDAS_KEYS = {"data": "payoffs", "index": "row_labels", "columns": "column_labels"}
"""Our key for each key of `DataFrame.to_json(orient="split")`."""


def game_as_json(game: Game) -> dict[str, Any]:
    return stamp(FORMAT, VERSION) | game_data(game)


def game_from_json(text: str, name: str, two_matrices: bool | None) -> Game:
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise ValueError(
            f"line {error.lineno}, column {error.colno}: this is not JSON ({error.msg})."
        ) from None
    except RecursionError:
        raise ValueError("it is nested too deeply to be a game.") from None
    given = dict(data) if isinstance(data, dict) else {"payoffs": data}
    if given.keys() == PANDAS_KEYS.keys():
        given = {PANDAS_KEYS[key]: value for key, value in given.items()}
        two_matrices = False
    records = given.get("payoffs", given.values())
    if isinstance(records, Iterable) and any(isinstance(each, dict) for each in records):
        raise ValueError(
            "it does not say which are the rows and which the columns. If pandas wrote it, save "
            'it with to_json(orient="split") or to_csv.'
        )
    for key in given:
        checks.one_of("key", key, KEYS)
    if given.pop("format", FORMAT) != FORMAT or given.pop("version", VERSION) != VERSION:
        raise ValueError(f"it is not version {VERSION} of a {FORMAT}. Upgrade gym-matrixgames.")
    if "payoffs" not in given:
        raise ValueError('it has no "payoffs". Write {"payoffs": [[1, -1], [-1, 1]]}.')
    given["name"] = str(given.get("name") or name)
    payoffs = _numbers(given.pop("payoffs"), "payoffs")
    if (theirs := given.pop("opponent_payoffs", None)) is not None:
        return Game(payoffs, _numbers(theirs, "opponent_payoffs"), **given)
    return from_cells(payoffs, two_matrices, **given)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError(f"a key is repeated among {[key for key, _ in pairs]}. Keep one of each.")
    return dict(pairs)


def _numbers(value: Any, place: str) -> Any:
    if isinstance(value, list) and place.count("[") < 3:
        return [
            item if type(item) is float else _numbers(item, f"{place}[{i}]")
            for i, item in enumerate(value)
        ]
    found = number(tidy(value), POINT) if isinstance(value, str) and "," not in value else value
    if type(found) not in (int, float):
        raise ValueError(
            f'{place} is {json.dumps(value)[:60]}. Write a number, or a fraction: "1/3".'
        )
    return found

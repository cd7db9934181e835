"""The manifest and the jobs' results as JSON, in every version that a release has written."""

import dataclasses
import json
from typing import Any

from .protocols import PROTOCOLS
from .records import Budget, Ceiling, Column, Contender, Point, Question, Result, Score, TablePlan
from .tasks import TASKS
from .verdicts import questions_for

RESULTS_FORMAT, JOB_FORMAT, VERSION = "gym-matrixgames results", "gym-matrixgames job", 4
"""Version 2 gave each table its own seeds, questions and groups of opponents, and each job what
it observed and its curves' CPU time. Version 3 gave a generalist's job its worst case, and a
table the players that it left out. Version 4 gave a table its agents' history, its rules, its
answer and its outside population, an opponent several groups, and a tournament its notes, files
and setup."""


def as_data(record: Any) -> Any:
    """A dataclass as it reads back from JSON."""
    return json.loads(json.dumps(dataclasses.asdict(record), default=repr))


def tables_from(manifest: dict[str, Any]) -> list[TablePlan]:
    tables = []
    for stored in manifest["boards"]:
        if manifest["version"] == 1:
            stored = stored | {"seeds": manifest["seeds"]}
            stored["questions"] = _questions_of_version_1(stored, manifest["experiment"])
        history = manifest["experiment"].get("history")
        is_known = stored["kind"] == "matrix" and stored["protocol"] != "tournament"
        if manifest["version"] < 4 and is_known and history is not None:
            stored = stored | {"history": dict.fromkeys(stored["agents"], history)}
        opponents = {spec: _column_from(column) for spec, column in stored["opponents"].items()}
        questions = [Question(*question) for question in stored["questions"]]
        parts = {
            "budget": Budget(**stored["budget"]),
            "opponents": opponents,
            "questions": questions,
            "answer": {name: Contender(*pair) for name, pair in stored.get("answer", {}).items()},
        }
        tables.append(TablePlan(**stored | parts))
    return tables


def _column_from(stored: dict[str, Any]) -> Column:
    fields = dict(stored)
    only_group = fields.pop("group", "")  # Up to version 3.
    fields["groups"] = tuple(fields.get("groups", [only_group] if only_group else []))
    fields["ceiling"] = Ceiling(**fields["ceiling"])
    return Column(**fields)


def _questions_of_version_1(stored: dict[str, Any], experiment: dict[str, Any]) -> list[Question]:
    """The questions that would be asked today of a table in version 1, which stored none.

    A classic or modern champion that did not run gives way to the same rule with other settings.
    """
    if stored["protocol"] == "tournament":
        return []
    agents = stored["agents"]
    tuned_for = PROTOCOLS[stored["protocol"]].tuned_for
    if (stored["kind"], tuned_for) == ("stones", "generalist"):
        tuned_for = "specialist"  # It played single games, as that protocol still does.
    tuned = TASKS[stored["kind"]].lineup.tuned[tuned_for]
    for family in ("classic", "modern"):
        if (champion := getattr(tuned, family)) not in agents:
            name = champion.partition("(")[0]
            present = [spec for spec in agents if spec.partition("(")[0] == name]
            tuned = dataclasses.replace(tuned, **{family: (present or [champion])[0]})
    named = experiment["agents"]
    return questions_for(tuned, list(agents), named, not named, {})


def result_from(stored: dict[str, Any]) -> Result:
    fields = {name: value for name, value in stored.items() if name not in ("format", "version")}
    if stored["version"] == 1:
        training = fields.pop("training", {})
        fields["training_steps"] = training.get("steps", 0)
        fields["training_seconds"] = training.get("cpu_seconds", 0.0)
        fields["observed"] = "moves"
    fields["scores"] = [Score(**score) for score in fields["scores"]]
    fields["curves"] = {
        name: [Point(*p) for p in curve] for name, curve in fields["curves"].items()
    }
    return Result(**fields)

"""Logs as experiments export them: several games, partners on their own lines, wide tables."""

import random
import shlex
from pathlib import Path

import pytest

import gym_matrixgames as mg

pytestmark = pytest.mark.usefixtures("cli")
MOVES = "rock", "paper", "scissors"


def scored(lines, agent="mb2", game="rps", **options):
    Path("log.csv").write_text("\n".join(",".join(map(str, line)) for line in lines))
    scores = mg.score_recorded(agent, "log.csv", game, **options)
    found = zip(
        scores.expected_payoffs.round(9), scores.real_payoffs.round(9), scores.rounds, strict=True
    )
    return dict(zip(scores.people, found, strict=True))


def test_the_agent_starts_afresh_in_each_game_and_a_person_counts_once():
    lines = [("subject", "supergame", "period", "move", "opponent_move")]
    lines += [("ann", 1, 1, "d", "d"), ("ann", 2, 1, "c", "c"), ("ann", 2, 2, "d", "c")]
    lines += [("ann", 3, 1, "", "c")]
    # Tit-for-tat earns 0, then 3 and 0. The real opponent earned 1, then 3 and 0.
    assert scored(lines, "tit_for_tat", "prisoners_dilemma") == {"ann": (1, round(4 / 3, 9), 3)}


def test_a_game_column_that_may_count_rounds_is_refused():
    lines = [("game", "move", "opponent_move"), (1, "r", "r"), (2, "r", "p")]
    with pytest.raises(ValueError, match="round=HEADING"):
        scored(lines)
    assert scored(lines, "beat_last", columns={"round": "game"})["log.csv"][0] == 0.5


@pytest.fixture
def rounds():
    """Each round of three pairs: the pair, the round, and both people with their moves."""
    rng = random.Random(0)
    return [
        (pair, n, (f"a{pair}", rng.choice(MOVES)), (f"b{pair}", rng.choice(MOVES)))
        for pair in range(3)
        for n in range(1, 13)
    ]


def plainly(rounds):
    lines = [(*me, n, other[1]) for _, n, a, b in rounds for me, other in ((a, b), (b, a))]
    return scored([("person", "move", "round", "opponent_move"), *lines])


def test_partners_on_their_own_lines_score_as_with_a_column_for_the_opponent(rounds):
    lines = [(pair, n, *side) for pair, n, *sides in rounds for side in sides]
    assert scored([("pair", "n", "person", "move"), *lines], columns={"round": "n"}) == plainly(
        rounds
    )
    random.Random(0).shuffle(lines)
    assert scored([("Pair ID", "round", "person", "move"), *lines]) == plainly(rounds)


@pytest.mark.parametrize(
    ("people", "game", "message"),
    [("abc", "rps", "more than two people"), ("ab", "chaves", "differs between the two seats")],
)
def test_pairs_that_cannot_be_scored_are_refused(people, game, message):
    lines = [("pair", "person", "move"), *((1, person, 0) for person in people)]
    with pytest.raises(ValueError, match=message):
        scored(lines, game=game)


def wide(rounds):
    headings = [f"app.{n}.player.{what}" for n in range(1, 13) for what in ("own", "bot", "ms")]
    lines = {}
    for _, _, (person, own), (_, bot) in rounds:
        lines.setdefault(person, [person]).extend([own, bot, 7])
    return [("participant.code", *headings), *lines.values()]


def test_a_wide_export_scores_as_a_long_one(rounds):
    columns = {"move": "app.*.player.own", "opponent_move": "app.*.player.bot"}
    assert scored(wide(rounds), columns=columns).items() < plainly(rounds).items()


def test_one_round_of_a_wide_export_is_refused_with_flags_that_work(rounds, cli):
    with pytest.raises(ValueError, match=r"write \* for its number"):
        scored(wide(rounds))
    command = "recorded", "log.csv", "--agent=mb2"
    ran = cli(*command, "--column=move=app.1.player.own", "--column=opponent_move=app.1.player.bot")
    flags = shlex.split(ran.err[ran.err.index("(") + 1 : ran.err.index(")")])
    assert ran.status == 2 and "36 rounds scored" in cli(*command, *flags).out


def test_a_wide_export_of_several_games_is_refused():
    headings = [f"g{g}_r{n}_{side}" for g in (1, 2) for n in (1, 2) for side in ("own", "bot")]
    with pytest.raises(ValueError, match="leaves out the column g1_r2_own"):
        scored([headings, ["r"] * 8], columns={"move": "g*_r1_own", "opponent_move": "g*_r1_bot"})


def test_a_column_that_names_the_game_does_not_hide_the_supergames():
    with pytest.raises(ValueError, match="game and supergame"):
        scored([("game", "supergame", "move", "opponent_move"), ("rps", 1, "r", "r")])


def test_a_message_lists_only_a_few_columns():
    extra = [f"question_{n}" for n in range(5000)]
    lines = [("move", "opponent_move", *extra), ("rock", "rock", *extra)]
    with pytest.warns(UserWarning, match="question_7 and 4,992 more"):
        scored(lines)
    with pytest.raises(ValueError, match="and 4,994 more"):
        scored(lines, columns={"person": "xyz"})

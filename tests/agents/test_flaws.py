"""`flawed` hides a weakness, and `opponent_model` finds it."""

import numpy as np
import pytest

import gym_matrixgames as mg

RULES = [{}, {"misere": True}, {"takes": (1, 3, 4)}, {"takes": (2, 5), "misere": True}]


class Rules(mg.StonePlayer):
    def reset(self, game, rng):
        super().reset(game, rng)
        self.game = game


def rules_of(**rules):
    return (
        mg.simulate_stones(Rules(), "random", games=1, runs=1, keep_players=True, **rules)
        .players[0]
        .game
    )


def chances_of_error(player, game):
    found = {}
    for pile in range(min(game.takes), game.largest_pile + 1):
        player.plan(game, pile, 0)
        takes = zip(game.takes, player.strategy, strict=True)
        chance = sum(p for take, p in takes if p and game.winning[pile - take])
        if game.winning[pile] and chance:
            found[pile] = pytest.approx(chance)
    return found


def started(spec, game, seed=0):
    player = mg.make_player(spec)
    player.reset(game, np.random.default_rng(seed))
    return player


@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("spots", [0, 1, 3])
def test_flawed_goes_wrong_at_just_so_many_piles(rules, spots):
    game = rules_of(stones=30, **rules)
    for seed in range(5):
        errors = chances_of_error(started(f"flawed({spots}, chance=0.4)", game, seed), game)
        assert list(errors.values()) == [0.4] * spots


def test_every_pile_with_a_choice_can_be_the_flaw():
    game = rules_of(stones=9)
    piles = {min(chances_of_error(started("flawed", game, seed), game)) for seed in range(60)}
    assert piles == {2, 4, 5, 7, 8}


def test_a_flaw_lies_only_at_a_pile_that_a_game_can_reach():
    game = rules_of(stones=16, takes=[2, 4])  # The game of 8 stones, with every number doubled.
    piles = {min(chances_of_error(started("flawed", game, seed), game)) for seed in range(60)}
    assert piles == {2 * pile for pile in (2, 4, 5, 7, 8)}


def test_a_flaw_moves_after_so_many_losses():
    player = started("flawed(mends=2)", game := rules_of())
    flaws = []
    for won in (False, True, False, False):
        flaws.append(chances_of_error(player, game))
        player.finish(game, won)
    assert flaws[0] == flaws[1] == flaws[2] != flaws[3]


def test_a_provoked_flaw_needs_one_opening():
    player, flaws = started("flawed(provoked=True)", game := rules_of()), []
    for opening in (0, 1):
        player.observe(game, 20, opening, False)
        player.observe(game, 15, 1 - opening, False)
        flaws.append(len(chances_of_error(player, game)))
        player.finish(game, True)
    assert sorted(flaws) == [0, 1]


def test_with_no_choice_anywhere_flawed_still_plays():
    assert mg.simulate_stones("flawed", "flawed", stones=3, takes=[1], games=2, runs=1).wins.all()


@pytest.mark.slow
def test_only_the_history_gives_a_flaw_away():
    how = {"stones": 21, "games": 20, "runs": 1000, "seed": 0, "compiled": True}
    assert mg.simulate_stones("perfect", "flawed", **how).wins.mean() == pytest.approx(
        0.5, abs=0.02
    )
    # One game passes half of the piles, and the next the rest.
    assert mg.simulate_stones("opponent_model", "flawed", **how).wins[:, 1:].all()


@pytest.mark.parametrize("rules", RULES)
def test_opponent_model_never_gives_up_a_won_position(rules):
    game = rules_of(stones=300, **rules)
    assert not chances_of_error(started("opponent_model(0.9)", game), game)


@pytest.mark.slow
@pytest.mark.parametrize("rules", RULES)
@pytest.mark.parametrize("opponent", ["random([0.9, 0.1])", "perfect(mistakes=0.3)"])
def test_opponent_model_comes_to_the_best_reply(rules, opponent):
    rules = rules | {"stones": (8, 14), "first": "random"}
    opponent = (
        opponent.replace("0.1]", "0.05, 0.05]") if len(rules.get("takes", ())) == 3 else opponent
    )
    run = mg.simulate_stones(
        "opponent_model", opponent, games=2000, runs=20, seed=0, compiled=True, **rules
    )
    assert run.wins[:, 1000:].mean() == pytest.approx(
        mg.best_win_rate(opponent, **rules), abs=0.015
    )

"""A small league: PPO trains on against frozen copies of its earlier selves.

Beating the league says little, since rock, paper, scissors goes in circles. So each generation also
meets `mind_reader`, which sees its strategy in every round. What it keeps there is its worst case,
or a bound above it.
"""

import argparse

import gym_matrixgames as mg
from gym_matrixgames import sb3
from gym_matrixgames_agents import Population

GAME = "biased_rps"  # It is symmetric, so a copy can take the other seat.


def payoff(player: mg.Player | mg.StonePlayer | str, opponent: mg.Player | str) -> float:
    run = mg.simulate(player, opponent, GAME, matches=20, seed=0, exact=True)
    return float(run.expected_payoffs.mean())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=6)
    parser.add_argument("--train-steps", type=int, default=8192)
    options = parser.parse_args()

    print(f"Payoff per round in {GAME}, whose value is {mg.load_game(GAME).value:.0f}")
    print(f"{'':14}{'its league':>12}{'mind_reader':>13}")
    league = [mg.make_player("uniform")]
    for generation in range(1, options.generations + 1):
        opponent = Population(*league)  # One member is drawn for each match.
        if generation == 1:
            model = sb3.train(game=GAME, opponent=opponent, train_steps=options.train_steps, seed=0)
        else:
            envs = sb3.native_vec_env(
                "MatrixGame-v0", model.n_envs, seed=generation, game=GAME, opponent=opponent
            )
            model.set_env(envs)
            model.learn(options.train_steps)
        league.append(
            frozen := sb3.as_player(model)
        )  # It stays as it is while the model trains on.
        scores = payoff(frozen, opponent), payoff(frozen, "mind_reader")
        print(f"{f'Generation {generation}':14}{scores[0]:12.3f}{scores[1]:13.3f}")
    for control in ("uniform", "minimax"):
        print(
            f"{control:14}{payoff(control, opponent):12.3f}{payoff(control, 'mind_reader'):13.3f}"
        )

"""Train one SB3 baseline, save it, and score it beside MB2: python scripts/train_baseline.py"""

import argparse

import gym_matrixgames as mg
from gym_matrixgames import sb3

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agent", default="ppo", help="ppo, a2c, dqn or recurrent_ppo")
    parser.add_argument("--game", default="chaves")
    parser.add_argument("--opponent", default="random_mix")
    parser.add_argument("--train-steps", type=int, default=51_200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", default="results/baseline.zip")
    options = parser.parse_args()
    try:
        model = sb3.train(
            options.agent,
            game=options.game,
            opponent=options.opponent,
            observe=("history", "frequencies", "own_history"),  # As in the benchmark.
            train_steps=options.train_steps,
            seed=options.seed,
        )
        sb3.save_model(model, options.out)
    except (ValueError, ImportError, OSError) as error:
        parser.error(str(error))
    print(f"Saved as policy({options.out!r})")
    for name, player in ((options.agent, sb3.as_player(model)), ("mb2", "mb2")):
        run = mg.simulate(player, options.opponent, options.game, seed=options.seed)
        print(f"{name}: {run.mean_payoffs.mean():.3f} per round against {options.opponent}")

"""Self-play at the stone game: each generation of PPO trains against the one before."""

import argparse

import gym_matrixgames as mg
from gym_matrixgames import sb3

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--generations", type=int, default=3)
    parser.add_argument("--train-steps", type=int, default=20_480)
    options = parser.parse_args()

    opponent = mg.make_player("random")
    for generation in range(1, options.generations + 1):
        model = sb3.train(
            "ppo",
            "StoneGame-v0",
            stones=(4, 12),
            first="random",
            opponent=opponent,
            train_steps=options.train_steps,
            seed=generation,
        )
        opponent = sb3.as_player(model)
        # The first player can force a win from 11 stones, but one slip loses to perfect play.
        wins = mg.simulate_stones(opponent, "perfect", stones=11, games=1, runs=2000, seed=0).wins
        print(f"Generation {generation} wins {wins.mean():.1%} against perfect play")

"""MaskablePPO on a stone game in which some takes are often illegal."""

import argparse

import gymnasium as gym
from sb3_contrib import MaskablePPO

import gym_matrixgames as mg
from gym_matrixgames import sb3

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--train-steps", type=int, default=10_240)
    steps = parser.parse_args().train_steps

    env = gym.make("StoneGame-v0", stones=(5, 15), takes=(1, 3, 4), opponent="random")
    model = MaskablePPO(
        "MlpPolicy", env, n_steps=256, batch_size=128, n_epochs=4, learning_rate=3e-3, seed=0
    )
    model.learn(steps)  # It asks the env for action_masks() by itself.

    for name, player in (("MaskablePPO", sb3.as_player(model)), ("perfect", "perfect")):
        wins = mg.simulate_stones(
            player, "random", stones=(5, 15), takes=(1, 3, 4), games=1, runs=2000, seed=1
        ).wins
        print(f"{name} wins {wins.mean():.1%} against random")

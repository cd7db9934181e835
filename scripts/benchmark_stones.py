"""Stock PPO against the stone game's two reward schemes, in about a minute. Copy it and change it.

For tuned networks, held-out opponents and verdicts, run `matrixgames benchmark --game stones`.
"""

import argparse

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import torch
from scipy import stats
from stable_baselines3 import PPO
from stable_baselines3.common.monitor import Monitor

import gym_matrixgames as mg

OPPONENT = "perfect(mistakes=0.1)"  # One take in ten is random.
RULES = ["random", "move_number", "stones_left", "q_learning"]  # The first never learns.
BLOCKS = 10

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--block", type=int, default=250, help="games for each point of the curves")
parser.add_argument("--runs", type=int, default=3, help="independent runs, at least 2")
parser.add_argument("--figure", default="benchmark_stones.png")
options = parser.parse_args()
if options.runs < 2 or options.block < 1:
    parser.error("An interval needs at least 2 runs, and a block at least 1 game.")
games = BLOCKS * options.block
torch.set_num_threads(1)  # More threads slow so small a network down.


def ppo_wins(run: int) -> list[bool]:
    """PPO starts from nothing as the rules do, and every game that it plays counts."""
    env = Monitor(gym.make("StoneGame-v0", stones=20, takes=(1, 2), opponent=OPPONENT))
    model = PPO("MlpPolicy", env, seed=run, device="cpu")
    while len(env.get_episode_rewards()) < games:
        model.learn(model.n_steps, reset_num_timesteps=False)
    return [reward > 0 for reward in env.get_episode_rewards()[:games]]


wins = {"PPO": np.array([ppo_wins(run) for run in range(options.runs)])}
for rule in RULES:
    wins[rule] = mg.simulate_stones(rule, OPPONENT, games=games, runs=options.runs, seed=0).wins
# The percent won in each block of games, with the shape (runs, blocks).
rates = {name: 100 * won.reshape(options.runs, BLOCKS, -1).mean(2) for name, won in wins.items()}

t = stats.t.ppf(0.975, options.runs - 1)
print(f"Percent won against {OPPONENT}, with 95% intervals over {options.runs} runs")
print(f"{'':14}{f'all {games:,} games':>22}{f'the last {options.block:,}':>22}")
for name, rate in sorted(rates.items(), key=lambda item: -item[1].mean()):
    cells = []
    for values in (rate.mean(axis=1), rate[:, -1]):
        error = max(stats.sem(values), 100 / options.block / options.runs)  # Runs may all agree.
        low, high = np.clip(values.mean() + t * error * np.array([-1, 1]), 0, 100)
        cells.append(f"{values.mean():.1f} [{low:.1f}, {high:.1f}]")
    print(f"{name:14}{cells[0]:>22}{cells[1]:>22}")
print(
    f"\nThe best possible is {100 * mg.best_win_rate(OPPONENT):.1f}. Nobody was tuned, and stock "
    "PPO learns only every 2,048 takes.\nThis shows who learns sooner against one opponent, and "
    "not who would be best in the end."
)

played = options.block * np.arange(1, BLOCKS + 1)
for name, rate in rates.items():
    mean, margin = rate.mean(axis=0), t * stats.sem(rate)
    plt.plot(played, mean, marker="o", label=name)
    plt.fill_between(played, mean - margin, mean + margin, alpha=0.2)
plt.gca().set(xlabel="games played", ylabel=f"percent won of the last {options.block:,}")
plt.gca().set(ylim=(-2, 102), title=f"Against {OPPONENT}, with 95% intervals")
plt.legend()
plt.savefig(options.figure)
print(f"The learning curves are {options.figure}")

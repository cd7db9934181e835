"""Stock PPO against the 1974 rules on Chaves's game, in about a minute. Copy it and change it.

For tuned networks, held-out opponents and verdicts, run `matrixgames benchmark --game chaves`.
"""

import argparse

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import torch
from scipy import stats
from stable_baselines3 import PPO

import gym_matrixgames as mg
from gym_matrixgames import sb3

OPPONENT = "random_mix"  # It draws a hidden mix of its moves for each match, and keeps to it.
RULES = ["minimax", "mb1", "mb2", "mb3", "ensemble"]
ROLLOUT = 2048  # Stock PPO learns after this many steps.

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--rollouts", type=int, default=8, help="how long PPO trains")
parser.add_argument("--runs", type=int, default=3, help="independent trainings, at least 2")
parser.add_argument("--figure", default="benchmark_matrix.png")
options = parser.parse_args()
if options.runs < 2 or options.rollouts < 1:
    parser.error("An interval needs at least 2 runs, and a curve at least 1 rollout.")
torch.set_num_threads(1)  # More threads slow so small a network down.


def score(player: mg.Player | mg.StonePlayer | str, run: int) -> float:
    """Within a run, every player meets the same 200 opponents. Training never meets those."""
    matches = mg.simulate(player, OPPONENT, "chaves", matches=200, seed=1000 + run, exact=True)
    return float(matches.expected_payoffs.mean())


def learning_curve(run: int) -> list[float]:
    env = gym.make("MatrixGame-v0", game="chaves", opponent=OPPONENT)
    model = PPO("MlpPolicy", env, seed=run, device="cpu")
    curve = [score(sb3.as_player(model), run)]
    for _ in range(options.rollouts):
        model.learn(ROLLOUT, reset_num_timesteps=False)
        curve.append(score(sb3.as_player(model), run))
    return curve


runs, steps = range(options.runs), ROLLOUT * np.arange(options.rollouts + 1)
curves = np.array([learning_curve(run) for run in runs])
scores = {"PPO": curves[:, -1], "PPO, untrained": curves[:, 0]}
scores |= {rule: np.array([score(rule, run) for run in runs]) for rule in RULES}

t = stats.t.ppf(0.975, options.runs - 1)
print(f"Payoff per round against {OPPONENT}, with 95% intervals over {options.runs} runs")
print(f"{'':16}{'payoff':>14}{'less that of PPO':>20}")
for name, payoffs in sorted(scores.items(), key=lambda item: -item[1].mean()):
    lead = payoffs - scores["PPO"]  # Paired by run, so the luck of the opponents cancels.
    cells = [f"{values.mean():.3f} +- {t * stats.sem(values):.3f}" for values in (payoffs, lead)]
    difference = "" if name == "PPO" else cells[1]
    print(f"{name:16}{cells[0]:>14}{difference:>20}")
print(
    f"\nPPO had SB3's default settings and {steps[-1]:,} steps, against the kind of opponent that\n"
    "it is scored on. The rules had no training, but know the payoffs. One opponent and one small\n"
    "budget do not show what deep RL can reach."
)

mean, margin = curves.mean(axis=0), t * stats.sem(curves)
plt.plot(steps, mean, marker="o", label="PPO, with a 95% interval")
plt.fill_between(steps, mean - margin, mean + margin, alpha=0.2)
for number, rule in enumerate(RULES, start=1):
    plt.axhline(scores[rule].mean(), color=f"C{number}", linestyle="--", label=rule)
plt.gca().set(xlabel="training steps", ylabel="payoff per round", title=f"Against {OPPONENT}")
plt.legend()
plt.savefig(options.figure)
print(f"The learning curve is {options.figure}")

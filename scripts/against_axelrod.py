"""Score agents in the prisoner's dilemma against Axelrod's strategies with a short run time.

Settings were chosen on half A, which is every other strategy in alphabetical order.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import gym_matrixgames as mg
from gym_matrixgames import sb3
from gym_matrixgames.benchmark.lineups import GENERAL_SUM, RAW_MOVES
from gym_matrixgames.players.axelrod import quick_strategies
from gym_matrixgames.support.statistics import estimate
from gym_matrixgames_agents import Population

GAME, SEED = "prisoners_dilemma", 1000
CHAMPION = "axelrod('EvolvedLookerUp2_2_2')"
AGENTS = ["planner", "planner(discount=0)", "planner(prior=False)", "tit_for_tat", "q_table"]
AGENTS += ["wolf_phc", "always_defect", "ensemble", "mb1"]


def payoffs(agent: mg.Player | mg.StonePlayer | str) -> NDArray[np.float64]:
    """Its mean payoff against each strategy."""
    runs = (
        mg.simulate(agent, opponent, GAME, matches=options.matches, seed=SEED + number)
        for number, opponent in enumerate(opponents)
    )
    return np.array([run.mean_payoffs.mean() for run in runs])


def show(name: str, found: NDArray[np.float64]) -> None:
    lead = estimate(found - champions)
    means = f"{found.mean():6.3f}{found[::2].mean():8.3f}{found[1::2].mean():8.3f}"
    ahead, behind = np.sum(found > champions + 0.1), np.sum(found < champions - 0.1)
    print(f"{name:32}{means}{lead.mean:+9.3f} ± {lead.margin:.3f}{ahead:7}{behind:8}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=AGENTS)
    parser.add_argument("--matches", type=int, default=5)
    parser.add_argument("--strategies", type=int, help="only the first so many")
    parser.add_argument("--seeds", type=int, default=5, help="how many times PPO is trained")
    parser.add_argument("--train-steps", type=int, default=2_048_000)
    options = parser.parse_args()

    names = quick_strategies()[: options.strategies]
    opponents = [mg.make_player(f"axelrod({name!r}, rounds=200)") for name in names]
    print(f"{f'{len(names)} strategies':35}all  half A  half B  less the champion  ahead  behind")
    show(CHAMPION, champions := payoffs(CHAMPION))
    for agent in options.agents:
        show(agent, payoffs(agent))

    members, weights = zip(*GENERAL_SUM.population.items(), strict=True)
    population = Population(*map(mg.make_player, members), weights=weights)
    by_seed = []
    for seed in range(options.seeds):
        model = sb3.train(
            "ppo",
            game=GAME,
            opponent=population,
            observe=RAW_MOVES,
            preset="generalist",
            train_steps=options.train_steps,
            seed=seed,
        )
        by_seed.append(payoffs(sb3.as_player(model, deterministic=True)))
        show(f"ppo, seed {seed}", by_seed[-1])
    if by_seed:
        show("ppo, the mean", np.mean(by_seed, axis=0))

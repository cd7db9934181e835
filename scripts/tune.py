"""Repeat the search behind the presets and champions: four candidates for each setting.

It uses opponents and seeds on which no score is reported.
"""

import argparse
import itertools
from typing import Any

import gym_matrixgames as mg

SIZES: dict[str, Any] = {"seeds": 2, "seed": 9030903728490873612, "matches": 100}
_FAMILIAR = ("blocks([(1, 12), (0, 25), (2, 9), (0, 16), (2, 30)])", "markov", "regret_matching")
_STONES = ("random([0.35, 0.65])", "perfect(mistakes=0.02)")
OPPONENTS = {
    ("chaves", "generalist"): (
        *("procedural(table=2)", "markov", "random_blocks", "beat_last"),
        *("regret_matching", "noisy(mb2(window=5))"),
    ),
    ("chaves", "specialist"): _FAMILIAR,
    ("chaves", "online"): (*_FAMILIAR, "mixed([0.5, 0.1, 0.4])"),
    **{("stones", protocol): _STONES for protocol in ("generalist", "specialist", "online")},
}
DISCOUNTS = {"chaves": (0.3, 0.6), "stones": (0.9, 1.0)}
RATES = {"ppo": (3e-3, 1e-2), "a2c": (3e-3, 1e-2), "dqn": (1e-3, 3e-3)}
OBSERVATIONS = {
    "chaves": (
        ["history", "frequencies", "own_history"],
        ["contexts"],
        ["contexts", "blend"],
        ["contexts", "history", "own_history"],
    ),
    "stones": (["pile"], ["pile", "turn"], ["pile", "history"], ["pile", "turn", "history"]),
}
GRIDS: dict[str, dict[str, tuple[str, tuple[float, ...]]]] = {
    "chaves": {
        "mb1": ("c", (2, 4, 8, 16)),
        "mb2": ("window", (3, 10, 30, 100)),
        "mb3": ("window", (3, 10, 30, 100)),
        "smooth_fictitious_play": ("temperature", (0.002, 0.006, 0.02, 0.06)),
        "hedge": ("rate", (0.3, 1, 3, 10)),
        "optimistic_hedge": ("rate", (0.15, 0.5, 1.5, 5)),
        "exp3": ("rate", (0.3, 1, 3, 10)),
        "wolf_phc": ("step", (0.005, 0.02, 0.08, 0.25)),
        "reward_inaction": ("step", (0.03, 0.1, 0.2, 0.4)),
        "reward_penalty": ("step", (0.03, 0.1, 0.3, 0.9)),
        "roth_erev": ("forgetting", (0, 0.02, 0.1, 0.3)),
        "ngram": ("order", (1, 2, 3, 4)),
        "q_table": ("depth", (1, 2, 3, 5)),
    },
    "stones": {
        "move_number": ("step", (0.01, 0.05, 0.15, 0.4)),
        "stones_left": ("step", (0.01, 0.05, 0.15, 0.4)),
        "q_learning": ("step", (0.05, 0.2, 0.5, 0.9)),
        "q_table": ("depth", (0, 1, 2, 3)),
    },
}
NINE_MODELS = [
    f"mb{n}{change}" for n in (1, 2, 3) for change in ("", "(window=10)", "(aitken=True)")
]
UNTUNED = {"chaves": [*NINE_MODELS, "ensemble", "regret_matching_plus"], "stones": []}


def candidates(game: str) -> dict[str, list[str]]:
    """By family. The observation is chosen with PPO, and all networks then use it."""
    found = {"observe": [f"ppo(observe={parts})" for parts in OBSERVATIONS[game]]}
    for name, rates in RATES.items():
        pairs = itertools.product(DISCOUNTS[game], rates)
        found[name] = [f"{name}(gamma={gamma}, learning_rate={rate})" for gamma, rate in pairs]
    for name, (option, values) in GRIDS[game].items():
        found[name] = [f"{name}({option}={value})" for value in values]
    return found | {"untuned": UNTUNED[game]}


def search(game: str, protocol: str, families: dict[str, list[str]]) -> None:
    agents, opponents = list(itertools.chain(*families.values())), OPPONENTS[game, protocol]
    results = mg.run_benchmark(
        agents, games=[game], protocols=[protocol], opponents=opponents, **SIZES
    )
    means = results.summary.query("opponent == '(mean)' and metric in ('payoff', 'win_rate')")
    print(f"{game}, {protocol}, best first:")
    for specs in families.values():
        rows = means[means["agent"].isin(specs)][["agent", "mode", "mean"]].to_numpy()
        print(
            " ", "; ".join(f"{agent} {mode} {mean:.3f}" for agent, mode, mean in rows), flush=True
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help="families, such as ppo or mb1; games; or protocols")
    only = set(parser.parse_args().only)
    tables = only & set(itertools.chain(*OPPONENTS))
    for game, protocol in OPPONENTS:
        found = {
            name: specs
            for name, specs in candidates(game).items()
            if name in (only - tables or [name])
        }
        if protocol == "online":
            found.pop("q_table", None)
        if tables <= {game, protocol} and any(found.values()):
            search(game, protocol, found)

"""Compare the presets and champions with their neighbours, to check them or to tune further.

It uses opponents and seeds on which no score is reported.
"""

import argparse
import itertools
from typing import Any

import gym_matrixgames as mg

SIZES: dict[str, Any] = {"seeds": 2, "seed": 9030903728490873612, "matches": 100}
_BLOCKS = "blocks([(1, 12), (0, 25), (2, 9), (0, 16), (2, 30)])"
_FAMILIAR = (_BLOCKS, "markov", "regret_matching", "beat_last", "mixed([0.5, 0.1, 0.4])")
_FAMILIES: tuple[str, ...] = (
    "table=2",
    "table=0, blocks=0, best_reply=0",
    "table=0, blocks=0, cycle=0",
)
_FAMILIES += ("table=0, best_reply=0, cycle=0",)
_STONES = ("random([0.35, 0.65])", "perfect(mistakes=0.02)")
OPPONENTS = {
    ("chaves", "generalist"): (
        *(f"procedural({weights})" for weights in _FAMILIES),
        *(_BLOCKS, "markov", "beat_last", "noisy(mb2(window=5))", "mixed([0.5, 0.1, 0.4])"),
    ),
    ("chaves", "specialist"): (*_FAMILIAR, "noisy(mb2(window=5))"),
    ("chaves", "online"): _FAMILIAR,
    ("stones", "generalist"): (
        "flawed(chance=0.7)",
        "flawed(spots=2, chance=0.4)",
        "flawed(spots=3)",
    ),
    **{("stones", protocol): _STONES for protocol in ("specialist", "online")},
}
CHANGES: tuple[str, ...] = ("", "gamma=0.3", "gamma=0.6", "gamma=0.9", "history=3", "history=10")
CHANGES += ("learning_rate=0.001", "learning_rate=0.003", "learning_rate=0.01")
BONUSES = ("ent_coef=0.02", "ent_coef=0.1", "ent_coef=0.3")
NETWORKS = dict.fromkeys(("ppo", "a2c", "recurrent_ppo"), CHANGES + BONUSES) | {"dqn": CHANGES}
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
        "opponent_model": ("optimism", (0.1, 0.3, 0.5, 0.8)),
        "q_table": ("depth", (0, 1, 2, 3)),
    },
}
NINE_MODELS = [
    f"mb{n}{change}" for n in (1, 2, 3) for change in ("", "(window=10)", "(aitken=True)")
]
UNTUNED = {"chaves": [*NINE_MODELS, "ensemble", "regret_matching_plus"], "stones": []}


def candidates(game: str) -> dict[str, list[str]]:
    """By family. A network is tried with its preset, and with one change at a time."""
    found = {name: [f"{name}({change})" for change in NETWORKS[name]] for name in NETWORKS}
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
        if (game, protocol) == ("stones", "online"):
            found.pop("q_table", None)
        if tables <= {game, protocol} and any(found.values()):
            search(game, protocol, found)

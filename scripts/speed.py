"""Measure the package against its peers, side by side on one core: python scripts/speed.py

Needs the extras `speed` and `sb3`, and for two rows `pip install matrax dm-tree`, which brings JAX.
Each figure is the best of several alternating timings.
"""

import argparse
import subprocess
import sys
import time
from importlib.util import find_spec
from typing import Any
from unittest import mock

import gymnasium as gym
import numpy as np
from timing import Work, best_times, compared, report, start_table

import gym_matrixgames as mg
from gym_matrixgames import sb3
from gym_matrixgames.support.errors import require

FIXED_MIX = "mixed([0, 0.25, 0.75])"
REPEATS, SCALE = 7, 1.0


def sized(count: int) -> int:
    return max(int(count * SCALE), 1)


def single_env() -> None:
    import pyspiel

    env, episodes = gym.make("MatrixGame-v0"), sized(200)
    peer = pyspiel.create_repeated_game("matrix_rps", {"num_repetitions": 200, "recall": 5})

    def ours() -> None:
        for _ in range(episodes):
            env.reset()
            for _ in range(200):
                env.step(1)

    def theirs() -> None:
        for _ in range(episodes):
            state = peer.new_initial_state()
            for _ in range(200):
                state.apply_actions([1, 2])
                state.rewards()
                np.asarray(state.observation_tensor(0), dtype=np.float32)

    a, b = (1e6 * t / (200 * episodes) for t in best_times(ours, theirs, repeats=REPEATS))
    report("Env step, resets included", f"{a:.2f} µs", f"OpenSpiel: {b:.2f} µs", compared(a, b))


def vector_env() -> None:
    lanes, steps = 4096, sized(402)

    def stepping(env_id: str) -> Work:
        env = gym.make_vec(env_id, lanes, vectorization_mode="vector_entry_point")
        env.reset(seed=0)
        actions = [env.action_space.sample() for _ in range(8)]
        return lambda: [env.step(actions[n % 8])[1][0] for n in range(steps)]

    works = map(stepping, ("MatrixGame-v0", "CartPole-v1", "StoneGame-v0"))
    a, b, stones = (lanes * steps / t / 1e6 for t in best_times(*works, repeats=REPEATS))
    report(
        "Vector env, 4,096 envs",
        f"{a:.0f} M steps/s (stones: {stones:.0f} M)",
        f"CartPole: {b:.0f} M steps/s",
        compared(1 / a, 1 / b),
    )


def against_matrax() -> None:
    """Both envs show the last move of each side. Ours also plays the opponent."""
    if find_spec("matrax") is None:
        report("Vector env, last moves only", "", "matrax is not installed", "")
        return
    import jax
    import matrax

    lanes, steps, payoffs = 4096, sized(2000), mg.load_game("chaves").payoffs
    env = gym.make_vec("MatrixGame-v0", lanes, history=1, observe=("history", "own_history"))
    env.reset(seed=0)
    actions = [env.action_space.sample() for _ in range(8)]
    pairs = jax.numpy.array([np.stack([each, each[::-1]], axis=1) for each in actions])
    peer = matrax.MatrixGame(jax.numpy.array([payoffs, -payoffs]), time_limit=200)
    start, _ = jax.vmap(peer.reset)(jax.random.split(jax.random.key(0), lanes))
    step, each_pair = jax.jit(jax.vmap(peer.step)), list(pairs)

    def ours() -> None:
        for n in range(steps):
            env.step(actions[n % 8])

    def from_python() -> None:
        state = start
        for n in range(steps):
            state, seen = step(state, each_pair[n % 8])
            np.asarray(seen.observation.agent_obs)  # A learner needs it before its next action.

    def all_steps(state: Any) -> Any:
        def advance(carried: Any, n: Any) -> Any:
            return step(carried[0], pairs[n % 8]), carried[1].reward.sum()

        return jax.lax.scan(advance, step(state, pairs[0]), jax.numpy.arange(steps))

    in_one_program = jax.jit(all_steps)
    works = ours, from_python, lambda: jax.block_until_ready(in_one_program(start))
    a, *theirs = (lanes * steps / t / 1e6 for t in best_times(*works, repeats=REPEATS))
    for how, b in zip(("stepped from Python", "inside one JAX program"), theirs, strict=True):
        ours_and_theirs = f"{a:.0f} M steps/s", f"matrax, {how}: {b:.0f} M steps/s"
        report("Vector env, last moves only", *ours_and_theirs, compared(1 / a, 1 / b))


def matches(count: int, rounds: int, game: Any = "chaves", opponent: str = FIXED_MIX) -> Work:
    def play() -> object:
        return mg.simulate(
            "mb2", opponent, game, matches=count, rounds=rounds, seed=0, compiled=True
        )

    play()
    return play


def simulation() -> None:
    import nashpy

    peer, count, rounds = nashpy.Game(mg.load_game("chaves").payoffs), sized(40_000), sized(8000)
    a, b = best_times(
        matches(count, 200), lambda: list(peer.fictitious_play(rounds)), repeats=REPEATS
    )
    a, b = 1e9 * a / (200 * count), 1e9 * b / rounds
    report(
        "`simulate`, MB2 against a fixed mix",
        f"{a:.1f} ns per round",
        f"Nashpy, which runs both sides: {b / 1000:.1f} µs",
        compared(a, b),
    )


def stone_runs() -> None:
    def playing(compiled: bool) -> Work:
        return lambda: mg.simulate_stones(
            "stones_left", "random", runs=sized(1000), games=1000, seed=0, compiled=compiled
        )

    (a,), (b,) = best_times(playing(True), repeats=3), best_times(playing(False), repeats=1)
    report(
        "Stones, 1,000 runs of 1,000 games", f"{a:.2f} s", f"uncompiled: {b:.1f} s", compared(a, b)
    )


def share_of_training() -> None:
    from gym_matrixgames.sb3.vec_env import NativeVecEnv

    step, spent = NativeVecEnv.exact_step, [0.0]

    def timed(env: NativeVecEnv) -> Any:
        began = time.perf_counter()
        result = step(env)
        spent[0] += time.perf_counter() - began
        return result

    sb3.train("ppo", train_steps=2048, seed=0)
    with mock.patch.object(NativeVecEnv, "exact_step", timed):
        (total,) = best_times(
            lambda: sb3.train("ppo", train_steps=sized(51_200), seed=0), repeats=1
        )
    share = spent[0] / total
    report(
        "The env in PPO's training",
        f"{spent[0]:.2f} s",
        f"all of it: {total:.2f} s",
        f"{share:.1%}",
    )


def start_up() -> None:
    def starting(env_id: str) -> Work:
        code = (
            f"import sys, gymnasium; env = gymnasium.make('{env_id}'); env.reset(); env.step(0); "
            "assert not {'torch', 'numba', 'matplotlib'} & set(sys.modules)"
        )
        return lambda: subprocess.run([sys.executable, "-c", code], check=True)

    a, b = best_times(
        starting("gym_matrixgames:MatrixGame-v0"), starting("CartPole-v1"), repeats=REPEATS
    )
    report("Import, make and first step", f"{a:.2f} s", f"CartPole: {b:.2f} s", f"{a - b:+.2f} s")


def ensemble_cost() -> None:
    def playing(agent: str) -> Work:
        def play() -> object:
            return mg.simulate(
                agent,
                "roshambo('randbot')",
                "rps",
                rounds=1000,
                matches=sized(20),
                seed=0,
                compiled=True,
            )

        play()
        return play

    agents = "ensemble", "roshambo('greenberg')", "minimax", "roshambo('rockbot')"
    times = best_times(*map(playing, agents), repeats=REPEATS)
    ours, peer, *idle = (1000 * t / sized(20) for t in times)
    # Each less a player of its own kind that does nothing, which leaves the thinking alone.
    a, b = ours - idle[0], peer - idle[1]
    report(
        "`ensemble`, 1,000 throws, less an idle player's time",
        f"{a:.1f} ms",
        f"Greenberg: {b:.1f} ms",
        compared(a, b),
    )


def heavy_opponent() -> None:
    episodes = sized(20)

    def stepping(opponent: str) -> Work:
        env = gym.make("MatrixGame-v0", opponent=opponent)

        def play() -> None:
            for _ in range(episodes):
                env.reset()
                for n in range(200):
                    env.step(n % 3)

        play()
        return play

    times = best_times(stepping("ensemble"), stepping("mb1"), repeats=REPEATS)
    a, b = (1e6 * t / (200 * episodes) for t in times)
    report(
        "Env step against `ensemble`, once compiled",
        f"{a:.0f} µs",
        f"against `mb1`: {b:.1f} µs",
        compared(a, b),
    )


def network_cost() -> None:
    count = sized(100)

    def playing(agent: str) -> Work:
        return lambda: mg.simulate(agent, "markov", matches=count, seed=0, compiled=SCALE == 1)

    times = best_times(playing("neural"), playing("ensemble"), repeats=min(REPEATS, 3))
    a, b = (200 * count / t for t in times)
    report(
        f"`neural`, {count} matches of 200 rounds",
        f"{a:,.0f} rounds/s",
        f"`ensemble`: {b:,.0f} rounds/s",
        compared(1 / a, 1 / b),
    )


def growth() -> None:
    count = sized(10_000)
    base, longer, wider = best_times(
        matches(count, 200), matches(count, 2000), matches(10 * count, 200), repeats=3
    )
    print(
        f"\nTen times the rounds take {longer / base:.1f} times as long, and ten times the "
        f"matches {wider / base:.1f}."
    )
    print("\n| Game | MB2 against `random_mix` |\n|---|---|")
    for size in (3, 10, 30, 100) if SCALE == 1 else (3,):
        count = sized(30_000 // size)
        (took,) = best_times(matches(count, 200, f"random({size})", "random_mix"), repeats=3)
        print(f"| {size}×{size} | {1e9 * took / (200 * count):,.0f} ns per round |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that everything runs")
    options = parser.parse_args()
    if options.quick:
        REPEATS, SCALE = 1, 0.003
    try:
        for module, extra in (
            ("pyspiel", "speed"),
            ("nashpy", "speed"),
            ("stable_baselines3", "sb3"),
        ):
            require(module, extra, "This script")
    except ImportError as error:
        sys.exit(str(error))
    start_table()
    for measure in (
        single_env,
        vector_env,
        against_matrax,
        simulation,
        stone_runs,
        share_of_training,
        start_up,
        ensemble_cost,
        heavy_opponent,
        network_cost,
    ):
        measure()
    growth()

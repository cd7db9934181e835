import copy
import json
import pickle
import warnings

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode
from hypothesis import given
from hypothesis import strategies as st

import gym_matrixgames as mg

EVERYTHING = ("history", "frequencies", "own_history", "clock")
CASES = [
    ("MatrixGame-v0", {"rounds": 7}),
    (
        "MatrixGame-v0",
        {
            "game": "dominated",
            "seat": 1,
            "opponent": "beat_last",
            "rounds": 5,
            "observe": EVERYTHING,
        },
    ),
    ("StoneGame-v0", {}),
    (
        "StoneGame-v0",
        {
            "stones": (1, 20),
            "takes": (3, 2),
            "first": "random",
            "misere": True,
            "opponent": "stones_left",
            "observe": ("history", "pile", "turn", "own_history"),
        },
    ),
]
cases = pytest.mark.parametrize(("env_id", "options"), CASES)


def play(env, steps=40):
    rng, seen = np.random.default_rng(0), []
    for _ in range(steps):
        seen.append(env.step(int(rng.integers(env.action_space.n))))
        if any(seen[-1][2:4]):
            seen.append(env.reset())
    return tuple(seen)


@pytest.mark.slow
@cases
def test_both_checkers_pass_without_a_warning(env_id, options):
    from stable_baselines3.common.env_checker import check_env as sb3_check_env

    with warnings.catch_warnings(action="error"):
        check_env(gym.make(env_id, **options).unwrapped, skip_render_check=bool(options))
        sb3_check_env(gym.make(env_id, **options))
    spec = gym.make(env_id, **options).spec
    assert type(spec).from_json(spec.to_json()).kwargs == json.loads(json.dumps(options))


@cases
def test_seeds_repeat_and_copies_carry_on(env_id, options):
    env = gym.make(env_id, **options)
    env.reset(seed=3)
    first = play(env, 3)
    copies = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    rest = play(env)
    assert all(data_equivalence(play(other), rest, exact=True) for other in copies)
    env.reset(seed=3)
    assert data_equivalence((play(env, 3), play(env)), (first, rest), exact=True)
    env.reset(seed=4)
    assert not data_equivalence((play(env, 3), play(env)), (first, rest), exact=True)


@pytest.mark.slow
@given(
    st.lists(st.tuples(st.integers(0, 2), st.integers(0, 3)), min_size=1, max_size=12),
    st.integers(1, 5),
)
def test_the_matrix_observation_is_the_history(rounds, history):
    mine, theirs = map(list, zip(*rounds, strict=True))
    env = gym.make(
        "MatrixGame-v0",
        game="dominated",
        opponent=f"sequence({theirs})",
        rounds=len(rounds),
        history=history,
        observe=EVERYTHING,
    )
    assert not env.reset()[0].any()

    def last(moves, width):
        return np.vstack([np.eye(width)[moves[::-1]], np.zeros((history, width))])[:history].ravel()

    for n, (i, j) in enumerate(rounds, 1):
        observation, *rest = env.step(i)
        parts = (
            last(theirs[:n], 4),
            np.bincount(theirs[:n], minlength=4) / n,
            last(mine[:n], 3),
            [n / len(rounds)],
        )
        assert np.array_equal(observation, np.concatenate(parts).astype(np.float32))
        assert rest == [
            mg.load_game("dominated").payoffs[i, j],
            False,
            n == len(rounds),
            {"opponent_action": j},
        ]


def test_a_stone_game_move_by_move():
    env = gym.make("StoneGame-v0", stones=8, takes=(3, 1, 2), opponent="take(3)", history=1)
    env.reset()
    observation, reward, _, _, info = env.step(0)
    assert (reward, info) == (0, {"opponent_action": 0, "played_action": 0, "stones": 2})
    hot = {
        part: observation[where].tolist().index(1)
        for part, where in env.unwrapped.observation_slices.items()
    }
    assert hot == {"history": 0, "pile": 2, "turn": 1} and observation.sum() == 3
    assert env.unwrapped.action_masks().tolist() == [False, True, True]
    assert env.step(0)[1:] == (
        1,
        True,
        False,
        {"opponent_action": -1, "played_action": 2, "stones": 0},
    )


@pytest.mark.parametrize("misere", [False, True])
@pytest.mark.parametrize(
    ("stones", "first", "stuck"),
    [(1, "agent", True), (3, "opponent", True), (3, "agent", False), (1, "opponent", False)],
)
def test_whoever_has_no_legal_take_loses(stones, first, stuck, misere):
    env = gym.make("StoneGame-v0", stones=stones, takes=(2,), first=first, misere=misere)
    env.reset()
    assert env.step(0)[1:3] == (1 if stuck == misere else -1, True)


def drive(env, policy, episodes):
    rewards, observation = [], env.reset(seed=5)[0]
    for _ in range(episodes):
        over, start = False, True
        while not over:
            observation, reward, *ends, _ = env.step(
                policy.predict(observation, episode_start=start)[0]
            )
            rewards.append(reward)
            over, start = any(ends), False
        observation = env.reset()[0]
    return rewards


@pytest.mark.parametrize("seat", [0, 1])
@pytest.mark.parametrize(
    ("player", "opponent"), [("mb3(play='mixed')", "random_mix"), ("exp3", "noisy(mb1)")]
)
def test_the_matrix_env_and_simulate_agree(player, opponent, seat):
    game = {"game": "dominated", "seat": seat, "rounds": 300}
    env = gym.make("MatrixGame-v0", opponent=opponent, **game)
    run = mg.simulate(player, opponent, **game, matches=2, seed=5, record=True, compiled=False)
    assert drive(env, mg.as_policy(player, env, seed=5), 2) == run.rewards.ravel().tolist()


@pytest.mark.parametrize(
    "game",
    [
        {},
        {"stones": (1, 9), "takes": (3, 2), "first": "random"},
        {"stones": (1, 9), "misere": True, "first": "random"},
    ],
)
def test_the_stone_env_and_simulate_agree(game):
    env = gym.make("StoneGame-v0", opponent="move_number", **game)
    results = [
        reward > 0 for reward in drive(env, mg.as_policy("stones_left", env, seed=5), 200) if reward
    ]
    assert (
        results
        == mg.simulate_stones(
            "stones_left", "move_number", **game, games=200, runs=1, seed=5, compiled=False
        )
        .wins[0]
        .tolist()
    )


def plain(info):
    """An info dict without the values that its masks hide."""
    if "final_obs" in info:
        info = info | {"final_obs": [None if o is None else o.tolist() for o in info["final_obs"]]}
    return {
        key: plain(value) if isinstance(value, dict) else list(value) for key, value in info.items()
    }


@pytest.mark.slow
@cases
@pytest.mark.parametrize("mode", AutoresetMode)
def test_native_vector_envs_agree_with_single_ones(env_id, options, mode):
    native = gym.make_vec(env_id, 5, autoreset_mode=mode, **options)
    synced = gym.make_vec(env_id, 5, "sync", vector_kwargs={"autoreset_mode": mode}, **options)
    assert (
        type(native).__module__.startswith("gym_matrixgames")
        and native.metadata["autoreset_mode"] is mode
    )

    def both(method, *arguments, **named):
        ours, theirs = (
            getattr(env, method)(*arguments, **copy.deepcopy(named)) for env in (native, synced)
        )
        assert data_equivalence(ours[:-1], theirs[:-1], exact=True) and plain(ours[-1]) == plain(
            theirs[-1]
        )
        return ours

    both("reset", seed=11)
    native.action_space.seed(0)
    for step in range(40):
        _, _, terminated, truncated, _ = both("step", native.action_space.sample())
        if mode is AutoresetMode.DISABLED and (terminated | truncated).any():
            both("reset", options={"reset_mask": terminated | truncated})
        if step == 10:
            native = pickle.loads(pickle.dumps(copy.deepcopy(native)))
        if step == 20:
            both("reset", seed=[1, None, 3, None, 5])


class Stubborn(mg.Player):
    def reset(self, game, rng):
        self.strategy = rng.dirichlet(np.ones(game.moves))

    def observe(self, game, mine, theirs):
        self.strategy = 0.9 * self.strategy + 0.1 * np.eye(game.moves)[mine]


@pytest.mark.slow
def test_vector_envs_copy_an_uncompiled_opponent_and_render():
    options = {"opponent": Stubborn(), "rounds": 4, "render_mode": "ansi"}
    envs = [
        gym.make_vec("MatrixGame-v0", 3, mode, **options) for mode in ("vector_entry_point", "sync")
    ]
    seen = []
    for env in envs:
        env.reset(seed=0)
        seen.append(([env.step(np.array([0, 1, 2]))[1].tolist() for _ in range(12)], env.render()))
    assert seen[0] == seen[1] and not hasattr(options["opponent"], "strategy")


@pytest.mark.slow
def test_vector_envs_refuse_bad_steps():
    env = gym.make_vec("MatrixGame-v0", 2, rounds=1, autoreset_mode="Disabled")
    env.reset(seed=0)
    for actions in ([0, 3], [-1, 0], [0], [0.0, 1.0]):
        with pytest.raises(ValueError, match="action"):
            env.step(actions)
    env.step([0, 0])
    with pytest.raises(gym.error.ResetNeeded):
        env.step([0, 0])


def test_rendering_shows_the_game_the_moves_and_the_score(capsys):
    texts = []
    for mode in ("ansi", "human"):
        env = gym.make("MatrixGame-v0", game="rps", opponent="sequence([0])", render_mode=mode)
        env.reset(), env.step(1)
        texts.append(env.render() if mode == "ansi" else capsys.readouterr().out)
    assert texts[0] in texts[1]
    assert all(
        part in texts[0]
        for part in ("scissors", "[1]", "opponent   rock", "Mean payoff 1 against a value of 0")
    )


@pytest.mark.slow
@pytest.mark.parametrize("env_id", ["MatrixGame-v0", "StoneGame-v0"])
def test_record_video(env_id, tmp_path):
    env = gym.wrappers.RecordVideo(
        gym.make(env_id, render_mode="rgb_array"), str(tmp_path / "videos")
    )
    env.reset(seed=0), env.step(0)
    assert not np.array_equal(*env.recorded_frames)
    env.close()
    assert next(tmp_path.glob("videos/*.mp4")).stat().st_size > 1000


@pytest.mark.slow
def test_a_first_step_loads_nothing_heavy(python):
    code = (
        "import sys, gymnasium as g; e = g.make('gym_matrixgames:MatrixGame-v0'); e.reset(); "
        "e.step(0); print(*sys.modules)"
    )
    assert not {"torch", "numba", "matplotlib", "scipy"} & set(python("-c", code).split())

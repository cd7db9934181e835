"""The PettingZoo envs. Each player observes what the Gymnasium env's agent would in its place."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from gym_matrixgames.engine.streams import DEALING, OPPONENT, checked_seed, key_of, stream
from gym_matrixgames.games import stones as rules
from gym_matrixgames.games.loading import GameLike, load_game
from gym_matrixgames.support.types import Observations

from .base import checked_action, reset_needed
from .config import (
    MATRIX_OBSERVED,
    STONE_HISTORY,
    STONE_OBSERVED,
    Config,
    MatrixConfig,
    StoneConfig,
)
from .observations import MINE, NO_ACTION, STATE_SIZE, THEIR_PILE, THEIRS, TURNS, note_round
from .options import FixedOptions, refuse_choices, warn_of_unknown
from .rendering import METADATA, checked_render_mode, renderer_for

PLAYERS = ("player_0", "player_1")
BOTH_ARE_YOURS = "Both players are yours, and the game is fixed. An env from gym.make allows it."


class _TwoPlayers(FixedOptions):
    def _prepare(self, configs: Sequence[Config], render_mode: str | None) -> None:
        self.possible_agents = list(PLAYERS)
        self.agents: list[str] = []
        self.render_mode, self._renderer = (
            checked_render_mode(render_mode),
            renderer_for(configs[0]),
        )
        self._observers = [config.observer() for config in configs]
        self.game_config, self._started = configs[0], False
        self.np_random = np.random.default_rng()
        named = dict(zip(PLAYERS, configs, strict=True))
        self.observation_spaces: dict[str, Any] = {
            p: config.observation_space() for p, config in named.items()
        }
        self.action_spaces = {p: config.action_space() for p, config in named.items()}

    @property
    def np_random(self) -> np.random.Generator:
        """The env's generator, for wrappers such as SuperSuit's `frame_skip`.

        Assigning one decides the piles too.
        """
        return self._np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random = self._dealing = generator

    def _start(self, seed: int | None) -> None:
        if seed is not None:
            self._np_random = np.random.default_rng(checked_seed(seed))
            self._dealing = stream(key_of(checked_seed(seed)), 0, DEALING + OPPONENT)
        self.agents, self._started = list(PLAYERS), True
        self._states = [[0] * STATE_SIZE for _ in PLAYERS]
        for observer in self._observers:
            observer.clear()

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    def render(self) -> Any:
        """Render the game from player_0's side."""
        return self._renderer.render(self.render_mode)

    def close(self) -> None:
        pass


class MatrixGameParallelEnv(_TwoPlayers, ParallelEnv):  # type: ignore[misc]
    """A repeated matrix game in which both players are yours, with PettingZoo's parallel API.

    ## Description
    In each round, "player_0" chooses a row and "player_1" a column, at the same time. One step
    is one round, and one episode is one match.

    ## Action Space
    `Discrete(rows)` for "player_0", and `Discrete(columns)` for "player_1". A step needs both.

    ## Observation Space
    Each player gets the `Box` that `MatrixGame-v0` would show to an agent in its seat. With
    `observe=()` the game is stateless, and each player always observes one zero.
    `state()` is both observations end to end, with that of "player_0" first, in `state_space`.

    ## Rewards
    Each player's own payoff in that round, as the matrix gives it.

    ## Starting State
    No round has been played, and every part but `payoffs` is zero.

    ## Episode End
    Both players are truncated after `rounds` steps. The episode never terminates.

    ## Arguments
    | Argument | Default | Meaning |
    |---|---|---|
    | `game` | `"chaves"` | Anything that `load_game` takes |
    | `rounds` | 200 | The length of an episode |
    | `history` | 10 | How many last moves are observed |
    | `observe` | `("history", "frequencies")` | The parts of the observation |
    | `render_mode` | `None` | `"ansi"`, `"human"` or `"rgb_array"` |

    ## Info
    For each player, "opponent_action" is the other's move, or -1 after a reset.
    """

    metadata = METADATA | {"name": "matrix_game_v0", "is_parallelizable": True}

    def __init__(
        self,
        game: GameLike = "chaves",
        rounds: int = 200,
        history: int = 10,
        *,
        observe: Sequence[str] = MATRIX_OBSERVED,
        render_mode: str | None = None,
    ) -> None:
        self._game = load_game(game)
        parts = [observe] if isinstance(observe, str) else list(observe or ())
        self._is_stateless = not parts or (
            history == 0 and set(parts) <= {"history", "own_history"}
        )
        if self._is_stateless:
            parts = ["clock"]  # One number, which is never shown. A network needs some input.
        configs = [MatrixConfig(self._game, rounds, history, parts, seat) for seat in (0, 1)]
        self._prepare(configs, render_mode)
        size = sum(config.layout.size for config in configs)
        self.state_space = spaces.Box(0.0, 1.0, (size,), np.float32)

    def reset(self, seed: int | None = None, options: Any = None) -> tuple[Any, Any]:
        refuse_choices(options, BOTH_ARE_YOURS)
        warn_of_unknown(options)
        self._start(seed)
        infos = {player: {"opponent_action": NO_ACTION} for player in PLAYERS}
        if self.render_mode:
            self._renderer.start(infos[PLAYERS[0]], self.render_mode)
        return self._observations(), infos

    def step(self, actions: dict[str, Any]) -> tuple[Any, Any, Any, Any, Any]:
        if not self.agents:
            raise reset_needed(self._started)
        if set(actions) != set(PLAYERS):
            raise ValueError(f"Give an action for each of {PLAYERS}, not for {tuple(actions)}.")
        moves = [checked_action(actions[p], int(self.action_spaces[p].n)) for p in PLAYERS]
        rewards, infos = {}, {}
        for seat, player in enumerate(PLAYERS):
            mine, theirs = moves[seat], moves[1 - seat]
            rewards[player] = float(self._game.seat(seat).payoffs[mine, theirs])
            note_round(self._states[seat], mine, theirs)
            self._observers[seat].update(self._states[seat], rewards[player])
            infos[player] = {"opponent_action": theirs}
        if self.render_mode:
            self._renderer.note(moves[0], rewards[PLAYERS[0]], infos[PLAYERS[0]], self.render_mode)
        over = self._states[0][TURNS] == self.game_config.layout.rounds
        self.agents = [] if over else self.agents
        return (
            self._observations(),
            rewards,
            dict.fromkeys(PLAYERS, False),
            dict.fromkeys(PLAYERS, over),
            infos,
        )

    def _fixed_options(self) -> dict[str, Any]:
        return super()._fixed_options() | ({"observe": []} if self._is_stateless else {})

    def state(self) -> Observations:
        """Return what both players observe, for a centralised critic."""
        if not self._started:
            raise gym.error.ResetNeeded("state() was called before reset(). Call reset() first.")
        return np.concatenate(list(self._observations().values()))

    def _observations(self) -> dict[str, Any]:
        if self._is_stateless:
            return {player: np.zeros(1, np.float32) for player in PLAYERS}
        return {p: self._observers[seat].observation.copy() for seat, p in enumerate(PLAYERS)}


class StoneGameAECEnv(_TwoPlayers, AECEnv):  # type: ignore[misc]
    """The stone game in which both players are yours, with PettingZoo's turn-based (AEC) API.

    ## Description
    "player_0" and "player_1" take stones from a pile in turn. One with no legal take loses, or
    wins in misère play. One step is one take, and one episode is one stone game.

    ## Action Space
    `Discrete(len(takes))`: action i takes `takes[i]` stones. A take that is too large is played
    as the largest legal one.

    ## Observation Space
    A `Dict`, as in PettingZoo's own board games. "observation" is the `Box` that `StoneGame-v0`
    would show in this player's place. "action_mask" has 1 for each legal action, and is all
    zeros for the player who is not to move.

    ## Rewards
    At the end, +1 for the winner and -1 for the loser. Until then, 0.

    ## Starting State
    The pile is full, and `first` says who is to move.

    ## Episode End
    Both players terminate when the one to move has no legal take. Each must then step once
    with the action None. The episode is never truncated.

    ## Arguments
    | Argument | Default | Meaning |
    |---|---|---|
    | `stones` | 20 | The pile, or `(smallest, largest)` to draw it for each episode |
    | `takes` | `(1, 2)` | The numbers of stones that a move may take |
    | `first` | `"agent"` | Who starts: `"agent"` (player_0), `"opponent"` or `"random"` |
    | `misere` | `False` | Whether the player who moves last loses |
    | `history` | 4 | How many last actions are observed |
    | `observe` | `("history", "pile", "turn")` | The parts of the observation |
    | `render_mode` | `None` | `"ansi"`, `"human"` or `"rgb_array"` |

    ## Info
    For each player, "stones" is the pile.
    """

    metadata = METADATA | {"name": "stone_game_v0", "is_parallelizable": False}

    def __init__(
        self,
        stones: int | Sequence[int] = 20,
        takes: Sequence[int] = (1, 2),
        *,
        first: str = "agent",
        misere: bool = False,
        history: int = STONE_HISTORY,
        observe: Sequence[str] = STONE_OBSERVED,
        render_mode: str | None = None,
    ) -> None:
        config = StoneConfig(stones, takes, first, misere, history, observe)
        self._game = config.game
        self._prepare([config, config], render_mode)
        for player, box in self.observation_spaces.items():
            mask = spaces.Box(0, 1, (len(self._game.takes),), np.int8)
            self.observation_spaces[player] = spaces.Dict({"observation": box, "action_mask": mask})

    def reset(self, seed: int | None = None, options: Any = None) -> None:
        refuse_choices(options, BOTH_ARE_YOURS)
        warn_of_unknown(options)
        self._start(seed)
        self._position = [0] * rules.POSITION_SIZE
        rules.deal(self._game, self._position, self._dealing)
        self._cumulative_rewards = dict.fromkeys(PLAYERS, 0.0)
        self._settle(rules.NOBODY, NO_ACTION)
        if self.render_mode:
            self._renderer.start({"stones": self._position[rules.PILE]}, self.render_mode)

    def observe(self, agent: str) -> dict[str, Any]:
        stones = self._position[rules.PILE] if agent == self.agent_selection else 0
        mask = np.array([take <= stones for take in self._game.takes], dtype=np.int8)
        observation = self._observers[PLAYERS.index(agent)].observation.copy()
        return {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        if not self.agents:
            raise reset_needed(self._started)
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        mover, action = self._position[rules.MOVER], checked_action(action, len(self._game.takes))
        played = rules.take_stones(self._game, self._position, action)
        self._settle(mover, played)
        if self.render_mode:
            info = {
                "opponent_action" if mover else "played_action": played,
                "stones": self._position[rules.PILE],
            }
            self._renderer.note(played, self.rewards[PLAYERS[0]], info, self.render_mode)

    def _settle(self, mover: int, played: int) -> None:
        """Update the observations, rewards, endings and player to move, after a take or a deal."""
        stones, won = self._position[rules.PILE], rules.winner(self._game, self._position)
        for side, state in enumerate(self._states):
            state[THEIR_PILE], state[rules.PILE] = state[rules.PILE], stones
            state[TURNS] += side == mover
            state[MINE], state[THEIRS] = (
                (played, NO_ACTION) if side == mover else (NO_ACTION, played)
            )
            self._observers[side].update(state, 0.0)
        over = won != rules.NOBODY
        self.rewards = {
            p: (1.0 if side == won else -1.0) if over else 0.0 for side, p in enumerate(PLAYERS)
        }
        self.terminations = dict.fromkeys(PLAYERS, over)
        self.truncations = dict.fromkeys(PLAYERS, False)
        self.infos = {player: {"stones": stones} for player in PLAYERS}
        self.agent_selection = PLAYERS[self._position[rules.MOVER]]
        self._accumulate_rewards()

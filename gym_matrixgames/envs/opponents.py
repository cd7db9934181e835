"""A single env's opponent. Each has one lane, and so makes the draws that `simulate` would."""

from collections import deque
from typing import cast

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, choose_many, draw_move
from gym_matrixgames.engine.inspecting import (
    all_players_in,
    keep_members,
    own_methods,
    refuse_mind_readers,
)
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.proxy import Kind, try_reset
from gym_matrixgames.engine.streams import OPPONENT
from gym_matrixgames.engine.switching import SwitchingPlayer, gains_from_switching
from gym_matrixgames.players.registry import PlayerLike, own_player
from gym_matrixgames_agents import Player, Population, StonePlayer, StonePopulation

from .config import MatrixConfig, StoneConfig

ONLY_LANE = 0
MOVES_AHEAD = 256
POPULATIONS = Population, StonePopulation
SLOW_OPPONENTS_KEPT = 8


class SingleOpponent(PlainLanes[Kind]):
    """The opponent of one env."""

    def bare_player(self, lane: int) -> Kind:
        player = super().bare_player(lane)
        return cast(Kind, player.player) if isinstance(player, SwitchingPlayer) else player

    def member_info(self) -> dict[str, int]:
        """Return the entry of `info` that says which member of a population plays, if it is one."""
        player = self.bare_player(ONLY_LANE)
        return {"member": player.chosen} if isinstance(player, POPULATIONS) else {}


class MatrixOpponent(SingleOpponent[Player]):
    """The opponent of one `MatrixGame-v0`."""

    def __init__(self, player: Player, config: MatrixConfig) -> None:
        super().__init__(player, config.opponent_game, OPPONENT)
        self._player, self._rounds = self.player(ONLY_LANE), config.layout.rounds
        self._ignores_play = "observe" not in own_methods(self._player)
        self._next_moves: deque[int] = deque()

    def begin(self, lane: int, key: int, index: int) -> None:
        super().begin(lane, key, index)
        self._next_moves.clear()

    def reseed(self, lane: int, key: int) -> None:
        super().reseed(lane, key)
        self._next_moves.clear()

    def move(self, round_number: int) -> int:
        """Draw its move from its strategy.

        A strategy that cannot change is drawn from many times at once, which gives the same moves
        in less time.
        """
        if self._next_moves:
            return self._next_moves.popleft()
        rng = self.moves(ONLY_LANE)
        move = draw_move(self._player, self.game.moves, rng.random())
        if move == BAD_STRATEGY:
            player = self.bare_player(ONLY_LANE)
            raise bad_strategy(player, self.game.moves, f"round {round_number}")
        if self._ignores_play and round_number < self._rounds:
            chances = rng.random(min(MOVES_AHEAD, self._rounds - round_number))
            self._next_moves.extend(choose_many(self._player.strategy, chances))
        return move

    def observe(self, its_move: int, agents_move: int) -> None:
        """Show it the round that has just been played."""
        if not self._ignores_play:
            self._player.observe(self.game, its_move, agents_move)


class MatrixOpponents:
    """Makes an env's opponents. One that does not fit the game fails now, and not in training."""

    def __init__(self, config: MatrixConfig) -> None:
        self._config = config
        self._slow: dict[bytes, MatrixOpponent] = {}

    def __call__(self, spec: PlayerLike) -> MatrixOpponent:
        player, game = own_player(spec, Player), self._config.opponent_game
        refuse_mind_readers(all_players_in(player))
        try_reset(player, game)
        if not gains_from_switching(player):
            return MatrixOpponent(player, self._config)
        import cloudpickle

        # One episode is too short to start compiling, so an equal opponent is used again.
        if (key := cloudpickle.dumps(player)) not in self._slow:
            if len(self._slow) == SLOW_OPPONENTS_KEPT:
                del self._slow[next(iter(self._slow))]
            self._slow[key] = MatrixOpponent(SwitchingPlayer(player), self._config)
        return self._slow[key]


def stone_opponent(config: StoneConfig, spec: PlayerLike) -> SingleOpponent[StonePlayer]:
    player = own_player(spec, StonePlayer)
    if config.layout.games > 1:
        keep_members(player)
    try_reset(player, config.game)
    return SingleOpponent(player, config.game, OPPONENT)

"""A single env's opponent. Each has one lane, and so makes the draws that `simulate` would."""

from gym_matrixgames.engine.drawing import BAD_STRATEGY, bad_strategy, choose_many, draw_move
from gym_matrixgames.engine.escort import try_reset
from gym_matrixgames.engine.inspecting import all_players_in, own_methods, refuse_mind_readers
from gym_matrixgames.engine.lanes import PlainLanes
from gym_matrixgames.engine.streams import OPPONENT
from gym_matrixgames.engine.switching import SwitchingPlayer, gains_from_switching
from gym_matrixgames.players.registry import PlayerLike, own_player
from gym_matrixgames_agents import Player, StonePlayer

from .config import MatrixConfig, StoneConfig

MOVES_AHEAD = 256
HEAVY_OPPONENTS_KEPT = 8
StoneOpponent = PlainLanes[StonePlayer]


class MatrixOpponent(PlainLanes[Player]):
    def __init__(self, player: Player, config: MatrixConfig) -> None:
        super().__init__(player, config.opponent_game, OPPONENT)
        self._player, self._rounds = self.player(0), config.layout.rounds
        self._adapts = "observe" in own_methods(self._player)
        self.coming: list[int] = []
        """The next moves, last first, of one that ignores the play. Drawing many is faster."""

    def begin(self, lane: int, key: int, index: int) -> None:
        super().begin(lane, key, index)
        self.coming = []

    def reseed(self, lane: int, key: int) -> None:
        super().reseed(lane, key)
        self.coming = []

    def bare_player(self, lane: int) -> Player:
        player = super().bare_player(lane)
        return player.player if isinstance(player, SwitchingPlayer) else player

    def move(self, action: int, played: int) -> int:
        """Draw its move from its strategy, and only then show it the agent's."""
        player, moves, rng = self._player, self.game.moves, self.moves(0)
        move = draw_move(player, moves, rng.random())
        if move == BAD_STRATEGY:
            raise bad_strategy(self.bare_player(0), moves, f"round {played + 1}")
        if self._adapts:
            player.observe(self.game, move, action)
        elif ahead := min(MOVES_AHEAD, self._rounds - played - 1):
            self.coming = choose_many(player.strategy, rng.random(ahead))[::-1]
        return move


class MatrixOpponents:
    """Makes an env's opponents. One that does not fit the game fails now, and not in training."""

    def __init__(self, config: MatrixConfig) -> None:
        self._config = config
        self._heavy: dict[bytes, MatrixOpponent] = {}

    def __call__(self, spec: PlayerLike) -> MatrixOpponent:
        player, game = own_player(spec, Player), self._config.opponent_game
        refuse_mind_readers(all_players_in(player))
        try_reset(player, game)
        if not gains_from_switching(player):
            return MatrixOpponent(player, self._config)
        import cloudpickle

        # One episode is too short to start compiling, so an equal opponent is used again.
        if (key := cloudpickle.dumps(player)) not in self._heavy:
            if len(self._heavy) == HEAVY_OPPONENTS_KEPT:
                del self._heavy[next(iter(self._heavy))]
            self._heavy[key] = MatrixOpponent(SwitchingPlayer(player), self._config)
        return self._heavy[key]


def stone_opponent(config: StoneConfig, spec: PlayerLike) -> StoneOpponent:
    player = own_player(spec, StonePlayer)
    try_reset(player, config.game)
    return PlainLanes(player, config.game, OPPONENT)

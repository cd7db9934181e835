"""Players made of other players."""

from collections.abc import Sequence

from numpy.random import Generator

from . import checks
from .copying import copy_of
from .draws import draw_weighted, pick_weighted
from .mixes import add_noise, copy_strategy, uniform
from .player import Player, Seat, StonePlayer, Stones

LONG_LAG, SHORT_LAG = 258, 83
"""Compiled code has no generator between games. So a stone population carries its own: the lagged
Fibonacci sequence x[n] = (x[n − 258] + x[n − 83]) mod 1."""


class Noisy(Player):
    """Play as `player` does, but pick any move at random with probability `noise`."""

    compiled = True

    def __init__(self, player: Player, noise: float = 0.1) -> None:
        self.player = copy_of(checks.inner_player("player", player, Player))
        self.noise = checks.number("noise", noise, 0, 1)
        self.knows_payoffs = player.knows_payoffs

    def reset(self, game: Seat, rng: Generator) -> None:
        self.player.reset(game, rng)
        self.strategy = uniform(game.moves)
        self.follow_player()

    def redraw(self, game: Seat, rng: Generator) -> None:
        self.player.redraw(game, rng)
        self.follow_player()

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.player.observe(game, mine, theirs)
        self.follow_player()

    def follow_player(self) -> None:
        copy_strategy(self.strategy, self.player.strategy)
        add_noise(self.strategy, self.noise)


def member_weights(weights: Sequence[float] | None, members: int) -> list[float]:
    given = [1.0] * members if weights is None else checks.listed("weights", weights)
    if len(given) != members:
        raise ValueError(
            f"Give one weight for each member: the population has {members}, and weights has "
            f"{len(given)}."
        )
    return checks.weights({f"weights[{i}]": weight for i, weight in enumerate(given)})


class Population(Player):
    """Be one of the given players, drawn for each match: evenly, or in proportion to `weights`."""

    compiled = True

    def __init__(self, *players: Player, weights: Sequence[float] | None = None) -> None:
        self.players = [
            copy_of(checks.inner_player("Each member", player, Player))
            for player in checks.listed("The population", players)
        ]
        self.knows_payoffs = any(player.knows_payoffs for player in players)
        self.weights = member_weights(weights, len(players))

    @property
    def chosen(self) -> int:
        """The index in `players` of the member that plays this match."""
        return self._chosen

    def reset(self, game: Seat, rng: Generator) -> None:
        self.strategy = uniform(game.moves)
        for player in self.players:
            player.reset(game, rng)
        self.choose(rng)

    def redraw(self, game: Seat, rng: Generator) -> None:
        for i in range(len(self.players)):
            self.players[i].redraw(game, rng)
        self.choose(rng)

    def choose(self, rng: Generator) -> None:
        self._chosen = draw_weighted(self.weights, rng)
        copy_strategy(self.strategy, self.players[self._chosen].strategy)

    def observe(self, game: Seat, mine: int, theirs: int) -> None:
        self.players[self._chosen].observe(game, mine, theirs)
        copy_strategy(self.strategy, self.players[self._chosen].strategy)


class StonePopulation(StonePlayer):
    """Be one of the given stone players, drawn for each game: evenly, or by `weights`.

    With `per_run`, it is drawn once for a whole run. An env of matches sets that.
    """

    compiled = True

    def __init__(
        self, *players: StonePlayer, weights: Sequence[float] | None = None, per_run: bool = False
    ) -> None:
        self.players = [
            copy_of(checks.inner_player("Each member", player, StonePlayer))
            for player in checks.listed("The population", players)
        ]
        self.knows_payoffs = any(player.knows_payoffs for player in players)
        self.weights = member_weights(weights, len(players))
        self.per_run = checks.flag("per_run", per_run)

    @property
    def chosen(self) -> int:
        """The index in `players` of the member that plays this game; once it is over, the next."""
        return self._chosen

    def reset(self, game: Stones, rng: Generator) -> None:
        super().reset(game, rng)
        self.games = 0
        self.chances = [0.0] * LONG_LAG
        for player in self.players:
            player.reset(game, rng)
        self.draw_chances(rng)

    def redraw(self, game: Stones, rng: Generator) -> None:
        for i in range(len(self.players)):
            self.players[i].redraw(game, rng)
        self.draw_chances(rng)

    def draw_chances(self, rng: Generator) -> None:
        for i in range(LONG_LAG):
            self.chances[i] = rng.random()
        self._chosen = pick_weighted(self.weights, self.chances[0])

    def current(self) -> StonePlayer:
        return self.players[self._chosen]

    def plan(self, game: Stones, stones: int, turn: int) -> None:
        self.current().plan(game, stones, turn)
        copy_strategy(self.strategy, self.current().strategy)

    def observe(self, game: Stones, stones: int, action: int, mine: bool) -> None:
        self.current().observe(game, stones, action, mine)

    def finish(self, game: Stones, won: bool) -> None:
        self.current().finish(game, won)
        self.choose_next()

    def abandon(self, game: Stones) -> None:
        self.current().abandon(game)
        self.choose_next()

    def choose_next(self) -> None:
        if self.per_run:
            return
        used, other = self.games % LONG_LAG, (self.games + LONG_LAG - SHORT_LAG) % LONG_LAG
        self.chances[used] = (self.chances[used] + self.chances[other]) % 1.0
        self.games += 1
        self._chosen = pick_weighted(self.weights, self.chances[self.games % LONG_LAG])

"""What the commands do with a matrix game."""

from pathlib import Path
from typing import Any

import numpy as np

from gym_matrixgames.envs.matrix import MatrixGameEnv
from gym_matrixgames.games.matrix import Game, GameSeat, game_data
from gym_matrixgames.people.move_log import MoveLog
from gym_matrixgames.people.sheets import MATRIX_COLUMNS
from gym_matrixgames.players.simulation import simulate
from gym_matrixgames.report.document import Cell, Table
from gym_matrixgames.report.games import exact_text, payoff_table, strategy_table
from gym_matrixgames.report.matches import matches_table
from gym_matrixgames.report.terminal import make_console, print_table, printable
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import Player

from .person import ask, say_saved
from .sizes import sizes_for

MATRIX_EVERY = 10
SEATS = (
    "You choose a row, and the agent a column.",
    "You are the column player, so the table is turned to show your moves and payoffs as rows.",
)


class MatrixCommands:
    def __init__(self, game: Game) -> None:
        self.game = game

    def sizes(self, defaults: dict[str, int], **given: int | None) -> dict[str, int]:
        return sizes_for("a matrix game", {"rounds": "games", "matches": "runs"}, defaults, given)

    def match(self, names: tuple[str, str], **options: Any) -> Table:
        run = simulate(*names, self.game, exact=True, **options)
        return matches_table(names, self.game, options["rounds"], run)

    def play(self, agent: str | None, length: int, seat: int, seed: int | None, path: Path) -> None:
        _play(MatrixGameEnv(self.game, agent or "mb1", length, seat=seat), seat, seed, path)

    def draw(self, path: Path) -> None:
        from gym_matrixgames.report.game_figure import write_game_figure

        write_game_figure(self.game, path)

    def solution(self) -> dict[str, Any]:
        game = self.game
        rows, columns = game.seat(0), game.seat(1)
        return game_data(game) | {
            "opponent_payoffs": game.opponent_payoffs.tolist(),
            "zero_sum": game.zero_sum,
            "value": rows.value,
            "maximin": rows.maximin.tolist(),
            "opponent_value": columns.value,
            "opponent_maximin": columns.maximin.tolist(),
            "duality_gap": max(rows.duality_gap, columns.duality_gap),
        }

    def print_solution(self) -> None:
        console, game = make_console(), self.game
        print_table(console, payoff_table(game, 0))
        for view, who in ((game.seat(0), "Row"), (game.seat(1), "Column")):
            title = f"{who} player's maximin strategy"
            print_table(console, strategy_table(title, view.labels, view.maximin))
        console.print(_value_text(game))
        console.print(f"Verified: the duality gap is {self.solution()['duality_gap']:.1g}")


def _value_text(game: Game) -> str:
    if game.zero_sum:
        return f"Value: {exact_text(game.value)} to the row player"
    values = (
        f"Value: {exact_text(game.value)} for the row player, and "
        f"{exact_text(game.seat(1).value)} for the column player."
    )
    if np.ptp(game.payoffs + game.opponent_payoffs) <= 1e-12 * game.seat(0).span:
        return f"{values} The game is constant-sum, so these strategies are an equilibrium."
    return (
        f"{values} The game is not zero-sum, so these are security levels, and the strategies "
        "need not be a Nash equilibrium."
    )


def _play(env: MatrixGameEnv, seat: int, seed: int | None, path: Path) -> None:
    console, view, rounds = make_console(), env.game.seat(seat), env._layout.rounds
    # Rows are numbered, unless their labels are numbers already and could be confused.
    labels = [label.lower() for label in view.labels]
    distinct = len(set(labels)) == view.moves
    numbered = not (distinct and any(map(str.isdigit, labels)))
    choices = {label: i for i, label in enumerate(labels) if distinct}
    choices |= {str(i): i for i in range(view.moves) if numbered}
    help_text = f"Type one of {', '.join(list(choices)[:12])}"

    counts, total = np.zeros(view.moves), 0.0
    env.reset(seed=seed)
    with MoveLog(path, MATRIX_COLUMNS) as log:
        console.print(
            f"{SEATS[seat]} You can guarantee {view.value:.4g} per round. Type q to stop.\n"
        )
        for n in range(1, rounds + 1):
            if n % MATRIX_EVERY == 1:
                print_table(console, payoff_table(env.game, seat, numbered))
            move = ask(console, f"Round {n} of {rounds}. Your row: ", choices, help_text)
            if move is None:
                break
            _, reward, _, _, info = env.step(move)
            log.add(n, move, info["opponent_action"], reward)
            counts[move] += 1
            total += reward
            moves = (
                f"You: {view.labels[move]}. Agent: {view.opponent_labels[info['opponent_action']]}."
            )
            score = f"Total {total:g}, or {total - n * view.value:+.3g} against the value."
            console.print(printable(f"  {moves} You get {reward:g}. {score}"))
    if log.rows:
        console.print(
            f"\nYou averaged {total / log.rows:.4g}, against a value of {view.value:.4g}.\n"
        )
        print_table(console, _lessons(env._opponents.player(0), view, counts / log.rows))
        say_saved(console, path)


def _lessons(agent: Player, view: GameSeat, played: Floats) -> Table:
    columns = {"You played": played, "Maximin": view.maximin}
    if (estimate := np.asarray(getattr(agent, "estimate", ()))).shape == (view.moves,):
        columns["The agent expects"] = estimate
    columns["You would get next"] = view.payoffs @ np.asarray(agent.strategy)
    rows = [
        [Cell(label), *(Cell(f"{values[i]:.3g}", 0) for values in columns.values())]
        for i, label in enumerate(view.labels)
    ]
    shares = zip(view.opponent_labels, agent.strategy, strict=True)
    mix = ", ".join(f"{label} ({p:.0%})" for label, p in shares if p >= 0.005)
    title = "What the agent has learned about you"
    return Table(title, ["Your move", *columns], rows, f"It would next play {mix}.")

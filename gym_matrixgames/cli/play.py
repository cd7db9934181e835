"""matrixgames play: a person at the terminal, against any agent."""

import itertools
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from rich.console import Console
from typer import Argument, Option

from gym_matrixgames.display.document import Cell, Table
from gym_matrixgames.display.terminal import make_console, print_table, printable
from gym_matrixgames.envs.matrix import MatrixGameEnv
from gym_matrixgames.envs.rendering import SHOWN_STONES
from gym_matrixgames.envs.stones import StoneGameEnv
from gym_matrixgames.games.loading import sizes_for
from gym_matrixgames.games.matrix import Game, GameSeat
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.people.move_log import MoveLog
from gym_matrixgames.people.sheets import MATRIX_COLUMNS, STONE_COLUMNS
from gym_matrixgames.report.games import payoff_table
from gym_matrixgames.support.types import Floats
from gym_matrixgames_agents import MoveNumber, Player, checks
from gym_matrixgames_agents.mixes import read_strategy
from gym_matrixgames_agents.stone_learners import TableLearner

from .options import GameFor, game_for, with_reading_flags

MATRIX_EVERY = 10
SEATS = (
    "You choose a row, and the agent a column.",
    "You are the column player, so the table is turned to show your moves and payoffs as rows.",
)

SIZES = {"rounds": 30, "games": 5}


@with_reading_flags
def play(
    agent: Annotated[
        str | None, Argument(help="Your opponent. Default: mb1, or stones_left.")
    ] = None,
    game: GameFor = None,
    rounds: Annotated[int | None, Option(help="Rounds of a matrix game. Default: 30.")] = None,
    games: Annotated[int | None, Option(help="Stone games. Default: 5.")] = None,
    seat: Annotated[int, Option(help="0 to choose the rows of a matrix, 1 for its columns.")] = 0,
    seed: Annotated[int | None, Option(help="The seed of the agent's draws.")] = None,
    out: Annotated[
        Path | None,
        Option(help="Where your moves are saved. Default: moves-1.csv, moves-2.csv, ..."),
    ] = None,
    **reading: Any,
) -> None:
    """Play either game against any agent."""
    played = game_for(game, reading, agent or "mb1")
    seed = None if seed is None else checks.whole("--seed", seed)
    fresh = (Path(f"moves-{n}.csv") for n in itertools.count(1))
    path = out or next(name for name in fresh if not name.exists())
    (length,) = sizes_for(played, SIZES, rounds=rounds, games=games)
    if isinstance(played, Game):
        _play_rounds(MatrixGameEnv(played, agent or "mb1", length, seat=seat), seat, seed, path)
    elif seat:
        raise ValueError(
            "--seat does not apply to the stone game. To move second, use "
            "--game \"stones(first='opponent')\"."
        )
    else:
        env = StoneGameEnv(opponent=agent or "stones_left", **played.options())
        _play_stones(env, played, length, seed, path)


def _play_rounds(env: MatrixGameEnv, seat: int, seed: int | None, path: Path) -> None:
    console, view, rounds = make_console(), env.game.seat(seat), env.rounds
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
        print_table(console, _learned_mix(env.opponent, view, counts / log.rows))
        say_saved(console, path)


def _learned_mix(agent: Player, view: GameSeat, played: Floats) -> Table:
    columns = {"You played": played, "Maximin": view.maximin}
    if (estimate := np.asarray(getattr(agent, "estimate", ()))).shape == (view.moves,):
        columns["The agent expects"] = estimate
    strategy = read_strategy(agent.strategy)
    columns["You would get next"] = view.payoffs @ strategy
    rows = [
        [Cell(label), *(Cell(f"{values[i]:.3g}", 0) for values in columns.values())]
        for i, label in enumerate(view.labels)
    ]
    shares = zip(view.opponent_labels, strategy, strict=True)
    mix = ", ".join(f"{label} ({p:.0%})" for label, p in shares if p >= 0.005)
    title = "What the agent has learned about you"
    return Table(title, ["Your move", *columns], rows, f"It would next play {mix}.")


def _play_stones(
    env: StoneGameEnv, game: StoneGame, games: int, seed: int | None, path: Path
) -> None:
    console = make_console()
    console.print(
        f"Take {' or '.join(map(str, game.takes))} stones in turn. Whoever moves last "
        f"{'loses' if game.misere else 'wins'}. Type q to stop."
    )
    results: list[bool] = []
    with MoveLog(path, STONE_COLUMNS) as log:
        while len(results) < games:
            console.print(f"\nGame {len(results) + 1} of {games}")
            won = _one_stone_game(console, env, None if results else seed, log, len(results) + 1)
            if won is None:
                break
            results.append(won)
            console.print(
                f"You {'win' if won else 'lose'}. You {sum(results)}, agent {results.count(False)}."
            )
    if not log.rows:
        return
    agent = env.opponent
    console.print()
    if isinstance(agent, TableLearner):
        print_table(console, _learned_table(agent, game.takes))
    else:
        console.print("This agent has no learned table to show.")
    say_saved(console, path)


def _learned_table(agent: TableLearner, takes: tuple[int, ...]) -> Table:
    start = agent.first_table or [agent.blank_row] * len(agent.table)
    by_turn = isinstance(agent, MoveNumber)
    rows = []
    for index, ratings in enumerate(agent.table):
        if ratings != start[index]:
            cells = [
                Cell(f"{rating:.2f}" if by_turn or take <= index else "", rating)
                for take, rating in zip(takes, ratings, strict=True)
            ]
            rows.append([Cell(str(index + 1 if by_turn else index)), *cells])
    header = ["Its turn" if by_turn else "Stones left", *(f"take {take}" for take in takes)]
    note = "How it now rates each legal take. Only the rows that changed are shown."
    return Table("What the agent has learned from you", header, rows, note)


def _one_stone_game(
    console: Console, env: StoneGameEnv, seed: int | None, log: MoveLog, number: int
) -> bool | None:
    takes, reward = env.takes, 0.0
    _, info = env.reset(seed=seed)
    while True:
        if info["opponent_action"] >= 0:
            console.print(f"  The agent takes {takes[info['opponent_action']]}.")
        if reward:
            return reward > 0
        stones = info["stones"]
        legal = {str(take): action for action, take in enumerate(takes) if take <= stones}
        action: int | None = 0
        if legal:
            pile = "o" * min(stones, SHOWN_STONES)
            action = ask(
                console, f"{pile} {stones} left. You take: ", legal, f"Type {' or '.join(legal)}"
            )
            if action is None:
                return None
            log.add(number, stones, takes[action])
        _, reward, _, _, info = env.step(action)


def ask(console: Console, question: str, choices: dict[str, int], help_text: str) -> int | None:
    """Ask until the answer, or its beginning, fits one choice. None means stop."""
    while True:
        try:
            typed = input(question).strip().strip(".,;'\"").lower()
        except (EOFError, KeyboardInterrupt):
            console.print()
            return None
        except UnicodeError:
            typed = ""
        if typed in choices:
            return choices[typed]
        if typed in ("q", "quit", "exit"):
            return None
        begun = {
            choice
            for word, choice in choices.items()
            if typed and not typed.isdigit() and word.startswith(typed)
        }
        if len(begun) == 1:
            return begun.pop()
        console.print(printable(f"  That is not a move. {help_text}, or q to stop."))


def say_saved(console: Console, path: Path) -> None:
    console.print(
        "Your moves are saved. To use them as a player, with the same --game: "
        f"\"replay('{path.as_posix()}')\"",
        soft_wrap=True,
    )

"""A person at the terminal as the agent of either env."""

from pathlib import Path

import numpy as np
from rich.console import Console

from gym_matrixgames.engine.move_log import MATRIX_COLUMNS, STONE_COLUMNS, MoveLog
from gym_matrixgames.envs.matrix import MatrixGameEnv
from gym_matrixgames.envs.scenes import SHOWN_STONES
from gym_matrixgames.envs.settings import MatrixSetting
from gym_matrixgames.envs.stones import StoneGameEnv
from gym_matrixgames.report.document import Cell, Table
from gym_matrixgames.report.games import payoff_table
from gym_matrixgames.report.terminal import make_console, print_table, printable
from gym_matrixgames_agents import MoveNumber

MATRIX_EVERY = 10


def ask(console: Console, question: str, answers: dict[str, int], help_text: str) -> int | None:
    """Ask until the answer, or its beginning, fits one choice. None means stop."""
    while True:
        try:
            typed = input(question).strip().strip(".,;'\"").lower()
        except (EOFError, KeyboardInterrupt):
            console.print()
            return None
        except UnicodeError:
            typed = ""
        if typed in answers:
            return answers[typed]
        if typed in ("q", "quit", "exit"):
            return None
        begun = {
            choice
            for word, choice in answers.items()
            if typed and not typed.isdigit() and word.startswith(typed)
        }
        if len(begun) == 1:
            return begun.pop()
        console.print(printable(f"  That is not a move. {help_text}, or q to stop."))


def play_matrix(env: MatrixGameEnv, seed: int | None, path: Path) -> None:
    console, setting = make_console(), env._setting
    assert isinstance(setting, MatrixSetting)
    view, rounds = setting.game, setting.layout.rounds
    # Where labels are themselves numbers, they win: they are what the table shows.
    answers = {str(i): i for i in range(view.moves)}
    answers = (
        {}
        if any(map(str.isdigit, view.labels)) and len(set(view.labels)) == view.moves
        else answers
    ) | {label.lower(): i for i, label in enumerate(view.labels) if view.labels.count(label) == 1}
    table = payoff_table(
        env.game,
        setting.seat,
        numbered=str(view.moves - 1) in answers and answers[str(view.moves - 1)] == view.moves - 1,
    )
    counts, total = np.zeros(view.moves), 0.0
    env.reset(seed=seed)
    with MoveLog(path, MATRIX_COLUMNS) as log:
        console.print(
            f"You choose a row, and the agent a column. You can guarantee {view.value:.4g} a "
            "round. Type q to stop.\n"
        )
        for n in range(1, rounds + 1):
            if n % MATRIX_EVERY == 1:
                print_table(console, table)
            move = ask(
                console,
                f"Round {n} of {rounds}. Your row: ",
                answers,
                f"Type one of {', '.join(view.labels[:12])}",
            )
            if move is None:
                break
            _, reward, _, _, info = env.step(move)
            log.add(n, move, info["opponent_action"], reward)
            counts[move] += 1
            total += reward
            console.print(
                printable(
                    f"  You: {view.labels[move]}. Agent: "
                    f"{view.opponent_labels[info['opponent_action']]}. You get {reward:g}. Total "
                    f"{total:g}, or {total - n * view.value:+.2f} against the value."
                )
            )
    if not log.rows:
        return
    console.print(
        f"\nYou averaged {total / log.rows:.4g} a round, against a value of {view.value:.4g}.\n"
    )
    agent = env._opponent
    columns = {"You played": counts / log.rows, "Maximin": view.maximin}
    if (estimate := np.asarray(getattr(agent, "estimate", ()))).shape == (view.moves,):
        columns["The agent expects"] = estimate
    columns["Payoff against its next mix"] = view.payoffs @ np.asarray(agent.strategy)
    rows = [
        [Cell(label), *(Cell(f"{values[i]:.2f}", 0) for values in columns.values())]
        for i, label in enumerate(view.labels)
    ]
    mix = ", ".join(
        f"{label} ({p:.0%})"
        for label, p in zip(view.opponent_labels, agent.strategy, strict=True)
        if p >= 0.005
    )
    print_table(
        console,
        Table(
            "What the agent has learned about you",
            ["Your move", *columns],
            rows,
            f"It would next play {mix}.",
        ),
    )
    _say_saved(console, path)


def play_stones(env: StoneGameEnv, games: int, seed: int | None, path: Path) -> None:
    console, game = make_console(), env._game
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
    agent = env._opponents.player(0)
    console.print()
    if hasattr(agent, "first_table"):
        start = agent.first_table or [agent.blank_row] * len(agent.table)
        by_turn = isinstance(agent, MoveNumber)
        rows = [
            [Cell(str(index + by_turn)), *(Cell(f"{p:.2f}", p) for p in row)]
            for index, row in enumerate(agent.table)
            if row != start[index]
        ]
        header = [
            "Its turn" if by_turn else "Stones left",
            *(f"take {take}" for take in game.takes),
        ]
        print_table(
            console,
            Table(
                "What the agent has learned from you",
                header,
                rows,
                "How it now rates each take. Only the rows that changed are shown.",
            ),
        )
    else:
        console.print("This agent has no learned table to show.")
    _say_saved(console, path)


def _one_stone_game(
    console: Console, env: StoneGameEnv, seed: int | None, log: MoveLog, number: int
) -> bool | None:
    takes, reward = env._game.takes, 0.0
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


def _say_saved(console: Console, path: Path) -> None:
    console.print(
        f'Your moves are saved. To use them as a player: "replay({path.as_posix()!r})"',
        soft_wrap=True,
    )

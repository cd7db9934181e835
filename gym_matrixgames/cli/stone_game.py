"""What the commands do with the stone game."""

from pathlib import Path
from typing import Any

from rich.console import Console

from gym_matrixgames.envs.scenes import SHOWN_STONES
from gym_matrixgames.envs.stones import StoneGameEnv
from gym_matrixgames.games.stones import StoneGame
from gym_matrixgames.people.move_log import MoveLog
from gym_matrixgames.people.sheets import STONE_COLUMNS
from gym_matrixgames.players.simulation import simulate_stones
from gym_matrixgames.report.document import Cell, Table
from gym_matrixgames.report.matches import stone_runs_table
from gym_matrixgames.report.terminal import make_console, print_table
from gym_matrixgames_agents import MoveNumber
from gym_matrixgames_agents.stone_learners import TableLearner

from .person import ask, say_saved
from .sizes import sizes_for

SHOWN_PILES = 60


class StoneCommands:
    def __init__(self, game: StoneGame) -> None:
        self.game = game

    def sizes(self, defaults: dict[str, int], **given: int | None) -> dict[str, int]:
        return sizes_for("the stone game", {"games": "rounds", "runs": "matches"}, defaults, given)

    def match(self, names: tuple[str, str], **options: Any) -> Table:
        run = simulate_stones(names[0], names[1], **self.game.options(), **options)
        return stone_runs_table(names, run)

    def play(self, agent: str | None, length: int, seat: int, seed: int | None, path: Path) -> None:
        if seat:
            raise ValueError(
                "--seat does not apply to the stone game. To move second, use "
                "--game \"stones(first='opponent')\"."
            )
        env = StoneGameEnv(opponent=agent or "stones_left", **self.game.options())
        _play(env, length, seed, path)

    def draw(self, path: Path) -> None:
        raise ValueError("--figure draws matrix games only. Leave it out.")

    def solution(self) -> dict[str, Any]:
        lost = [pile for pile, wins in enumerate(self.game.winning) if not wins]
        return self.game.options() | {"losing_piles": lost}

    def print_solution(self) -> None:
        lost = self.solution()["losing_piles"]
        shown = ", ".join(map(str, lost[:SHOWN_PILES])) + (", ..." if lost[SHOWN_PILES:] else "")
        print(f"With perfect play, the player to move loses from these piles: {shown}")


def _play(env: StoneGameEnv, games: int, seed: int | None, path: Path) -> None:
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
    if isinstance(agent, TableLearner):
        print_table(console, _stone_lessons(agent, game.takes))
    else:
        console.print("This agent has no learned table to show.")
    say_saved(console, path)


def _stone_lessons(agent: TableLearner, takes: tuple[int, ...]) -> Table:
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

"""Talking to a person at the terminal."""

from pathlib import Path

from rich.console import Console

from gym_matrixgames.report.terminal import printable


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

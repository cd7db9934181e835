"""A learning curve, which is recorded while an agent trains."""

from collections.abc import Callable

from gym_matrixgames.engine.clock import cpu_clock

from .job import Job, Players, Trained
from .records import MANY_OPPONENTS, SAMPLED, Point, Result

CURVE_MATCHES = 32
LONG_TRAINING = 2**18


def checkpoints_of(job: Job, halvings: int) -> list[int]:
    """The amounts of training to score at: none, half the budget, a quarter, and so on."""
    if len(job.opponents) > MANY_OPPONENTS:  # Each point would take longer than the training.
        return []
    # A long training gets more points, so that its curve starts as early as the others.
    halvings += (job.budget.train_steps // LONG_TRAINING).bit_length()
    return sorted({0, *(job.budget.training >> n for n in range(1, halvings + 1))})


class Curve:
    """Records a learning curve, by scoring the agent on the first few of the scored matches."""

    def __init__(self, job: Job, checkpoints: list[int], mode: str) -> None:
        self.job, self.mode, self.metric = job, mode, job.task.metrics[0].name
        self.checkpoints = list(checkpoints)
        self.points: dict[str, list[Point]] = {each.spec: [] for each in job.opponents}
        self.began = cpu_clock()

    def seconds(self) -> float:
        """The CPU seconds spent on training so far."""
        return cpu_clock() - self.began

    def watch(self, done: int, players: Callable[[], Players]) -> None:
        if self.checkpoints and done >= self.checkpoints[0]:
            due = [checkpoint for checkpoint in self.checkpoints if checkpoint <= done]
            del self.checkpoints[: len(due)]
            before = self.seconds()
            now = players()  # Some learners train afresh for each point, which counts for it alone.
            seconds = self.seconds()
            player = now.get(self.mode, now[SAMPLED])
            for opponent in self.job.opponents:
                score = self.job.measure(player, opponent, CURVE_MATCHES)[self.metric]
                self.points[opponent.spec] += [
                    Point(checkpoint, score, seconds) for checkpoint in due
                ]
            self.began = cpu_clock() - before

    def finish(self, result: Result, trained: Trained) -> None:
        """Complete the curves and put them in `result`. Each ends at the score in the table."""
        self.watch(self.job.budget.training, lambda: trained.players)  # It may have stopped early.
        result.curves = self.points
        result.curve_mode = self.mode if self.mode in trained.players else SAMPLED
        for score in result.scores:
            if score.mode == result.curve_mode:
                last = self.job.budget.training, score.metrics[self.metric], result.training_seconds
                self.points[score.opponent].append(Point(*last))

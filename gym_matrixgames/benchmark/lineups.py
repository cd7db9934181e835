"""Who plays whom when the user does not say."""

from dataclasses import dataclass, replace

from gym_matrixgames.players.paper import MODELS, NINE_MODELS, STONE_LEARNERS
from gym_matrixgames.sb3.presets import ALGORITHMS

from .records import ARGMAX, SAMPLED

GAMES = ("chaves", "stones")
MORE_GAMES = ("matching_pennies", "oneill", "rpsls", "random(4, 6)")
"""The games that the full preset adds, with the default line-up, for the generalists."""
NETWORKS = ("ppo", "a2c", "dqn")
RAW_MOVES = ("history", "frequencies", "own_history")
HISTORY = 10
CONTROL = "best_context"
RELATED, UNRELATED, RECIPROCAL = "(related)", "(unrelated)", "(reciprocal)"
SEEN, UNSEEN = "(seen kinds)", "(new kinds)"
HALF_A, HALF_B = "(half A)", "(half B)"
GROUPS = {
    HALF_A: "Half A, every other opponent in alphabetical order, on which settings were chosen",
    HALF_B: "Half B, the rest",
    SEEN: "Flaws of the kinds in training, with other settings",
    UNSEEN: "Flaws of kinds that training never has",
    RELATED: "Held out, but related to the rules that procedural draws",
    UNRELATED: "Unrelated, since procedural cannot express them",
    RECIPROCAL: "Reciprocators with fixed settings, close relatives of those in training",
}


@dataclass(frozen=True)
class Tuned:
    """What `scripts/tune.py` chose for one protocol: the best of each family, and the rest."""

    observe: tuple[str, ...]
    classic: str
    modern: str
    deep: str
    """The champions of the sources' rules, of later handwritten learners, and of the networks."""
    deep_mode: str
    """Whether the verdicts take an agent's sampled row, or its argmax one."""
    others: tuple[str, ...]
    """The other agents whose best setting is not their default."""
    history: int | None = None
    """How many last moves the networks observe, if that is not `HISTORY`."""
    controls: tuple[str, ...] = ()
    """The control agents, which play beside the champions in every preset."""
    deep_in_full: str = ""
    """A network that trains for longer, and is judged too."""
    supervised: str = ""
    """A forecaster that comes trained. Where it can play, it is judged against `modern`."""
    on_forecasts: tuple[str, ...] = ()
    """Agents that are handed our forecasts, to show how much those do."""

    @property
    def in_every_full_table(self) -> tuple[str, ...]:
        """The agents that are too slow for the default preset, and play every game of the full."""
        return tuple(filter(None, (*self.on_forecasts, self.supervised)))


@dataclass(frozen=True)
class Lineup:
    always: tuple[str, ...]
    """The agents that play beside the champions in every preset."""
    full: tuple[str, ...]
    """What the full preset adds."""
    population: dict[str, float]
    """The generalist's training opponents, with their weights."""
    held_out: dict[str, str]
    """The generalist's test opponents, with their groups. Nothing is trained or tuned on them."""
    tuned: dict[str, Tuned]
    familiar: tuple[str, ...] = ()
    """Opponents that the other protocols meet, besides those of the game's source."""

    def champions(self, tuned_for: str) -> tuple[str, ...]:
        tuned = self.tuned[tuned_for]
        return tuned.classic, tuned.modern, tuned.deep

    def exploited(self) -> tuple[str, ...]:
        """The agents whose worst case is measured."""
        return "mb1", "mb2", *self.champions("generalist"), "hedge", SAFE_ENSEMBLE

    def agents(self, tuned_for: str, full: bool) -> tuple[str, ...]:
        tuned = self.tuned[tuned_for]
        chosen = [*self.always, *self.champions(tuned_for), *tuned.controls]
        if full:
            chosen += *tuned.others, tuned.deep_in_full
            # The sources' agents also stay as published. Any other learner appears once.
            names = {spec.partition("(")[0] for spec in chosen}
            chosen += [spec for spec in (*self.full, *NETWORKS, "q_table") if spec not in names]
        return tuple(dict.fromkeys(filter(None, chosen)))


def without_networks(specs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(spec for spec in specs if spec.partition("(")[0] not in ALGORITHMS)


UNSEEN_SCHEDULE = "blocks([(2, 14), (0, 31), (1, 9), (2, 6), (1, 27), (0, 12)])"
CYCLE = "sequence([0, 0, 1, 2, 1])"
ON_CONTEXTS = "ppo(observe=['contexts'], budget_times=0.25)"  # It learns nothing more after that.
ON_THE_PILE = "ppo(observe=['pile'])"
SAFE_ENSEMBLE = "safe(ensemble, budget=5)"
LONG_PPO = "ppo(budget_times=50)"
LONG_RECURRENT = "recurrent_ppo(observe=['history', 'own_history'], budget_times=10)"
SHORT_NAMES = {UNSEEN_SCHEDULE: "new blocks", CYCLE: "cycle of 5"}
SHORT_NAMES |= {
    ON_CONTEXTS: "ppo on contexts",
    ON_THE_PILE: "ppo on the pile",
    LONG_PPO: "long ppo",
    LONG_RECURRENT: "long recurrent_ppo",
}
_RELATED_OPPONENTS: tuple[str, ...] = (
    UNSEEN_SCHEDULE,
    CYCLE,
    "switching",
    "drifting",
    "win_stay_lose_shift",
)
_RELATED_OPPONENTS += ("noisy(copycat)", "gullible", "mb1", "mb3(window=10)")
_UNRELATED_OPPONENTS = ("delayed_reply", "overdue", "hold_or_cycle")

_EVERYWHERE: tuple[str, ...] = ("mb2(window=3)", "mb3(window=3)", "optimistic_hedge(rate=5)")
_EVERYWHERE += ("reward_penalty(step=0.9)", "roth_erev(forgetting=0.02)")
_FAMILIAR = (*_EVERYWHERE, "mb1(c=4)", "hedge(rate=10)", "exp3(rate=10)", "ngram(order=1)")

MATRIX = Lineup(
    always=(*MODELS, "minimax", "ensemble"),
    full=(
        *NINE_MODELS,
        "smooth_fictitious_play",
        "hedge",
        "optimistic_hedge",
        "regret_matching",
        "regret_matching_plus",
        "exp3",
        "wolf_phc",
        "reward_inaction",
        "reward_penalty",
        "roth_erev",
        "ngram",
        "planner",
        "safe(mb1, budget=5)",
    ),
    population={"procedural": 7, "fictitious_play": 1, "hedge": 1, "ngram": 1},
    held_out=dict.fromkeys(_RELATED_OPPONENTS, RELATED)
    | dict.fromkeys(_UNRELATED_OPPONENTS, UNRELATED),
    tuned={
        "generalist": Tuned(
            observe=RAW_MOVES,
            classic="mb1",
            modern="ensemble",
            deep="ppo",
            deep_mode=ARGMAX,
            others=(
                *_EVERYWHERE,
                "smooth_fictitious_play(temperature=0.06)",
                "exp3(rate=3)",
                "wolf_phc(step=0.005)",
                "q_table(depth=3)",
                LONG_PPO,
                SAFE_ENSEMBLE,
            ),
            on_forecasts=(CONTROL, ON_CONTEXTS),
            deep_in_full=LONG_RECURRENT,
            supervised="neural",
        ),
        "specialist": Tuned(
            observe=RAW_MOVES,
            classic="mb2(window=3)",
            modern="ngram(order=1)",
            deep="ppo",
            deep_mode=ARGMAX,
            others=(*_FAMILIAR, "q_table(depth=2)"),
        ),
        "online": Tuned(
            observe=RAW_MOVES,
            classic="mb1(c=4)",
            modern="ensemble",
            deep="a2c",
            deep_mode=SAMPLED,
            others=(*_FAMILIAR, "dqn(history=10)"),
            history=2,
        ),
    },
)


def _reciprocator(**settings: float) -> str:
    """A spec that draws no setting. Those that are not named are the ones of tit for tat."""
    plain: dict[str, float] = {"patience": 0, "punishment": 1, "escalation": 0}
    plain |= {"forgiveness": 0, "probing": 0, "suspicion": 0}
    return f"reciprocator({', '.join(f'{name}={n}' for name, n in (plain | settings).items())})"


_RECIPROCATORS = {
    _reciprocator(punishment=3): "stern",
    _reciprocator(punishment=1000): "unforgiving",
    _reciprocator(escalation=2): "escalating",
    _reciprocator(patience=3, punishment=8): "patient",
    _reciprocator(forgiveness=0.2): "generous",
    _reciprocator(probing=0.1): "probing",
    _reciprocator(suspicion=3): "suspicious",
    _reciprocator(punishment=6, probing=0.02, forgiveness=0.05): "moody",
}
SHORT_NAMES |= _RECIPROCATORS
DILEMMA_CONTROLS = "tit_for_tat", "always_defect"

GENERAL_SUM = replace(
    MATRIX,
    population=MATRIX.population | {"reciprocator": 40},
    held_out=MATRIX.held_out | dict.fromkeys(_RECIPROCATORS, RECIPROCAL),
    familiar=tuple(
        spec for spec, name in _RECIPROCATORS.items() if name in ("stern", "generous", "probing")
    ),
    tuned={
        protocol: replace(tuned, modern="planner", controls=DILEMMA_CONTROLS)
        for protocol, tuned in MATRIX.tuned.items()
    },
)
"""For a game in which both can gain, so that a move also pays through the answers to it."""

_STONES_TRAINED_FIRST = Tuned(
    observe=("pile",),
    classic="stones_left(step=0.4)",
    modern="q_learning(step=0.9)",
    deep="ppo",
    deep_mode=ARGMAX,
    others=("move_number(step=0.4)", "q_table(depth=0)"),
)
STONES = Lineup(
    always=STONE_LEARNERS,
    full=(),
    population={"flawed(chance=0.9)": 2, "flawed(spots=2)": 1, "flawed(spots=2, chance=0.6)": 1},
    held_out=dict.fromkeys(("flawed", "flawed(chance=0.5)", "flawed(spots=3, chance=0.3)"), SEEN)
    | dict.fromkeys(("flawed(mends=3)", "flawed(provoked=True)"), UNSEEN),
    tuned={
        "generalist": replace(
            _STONES_TRAINED_FIRST,
            observe=("pile", "frequencies"),
            modern="opponent_model",
            deep_mode=SAMPLED,  # It looks for a flaw better by chance than by one fixed route.
            others=(*_STONES_TRAINED_FIRST.others, _STONES_TRAINED_FIRST.modern),
            controls=("perfect", ON_THE_PILE),
        ),
        "specialist": _STONES_TRAINED_FIRST,
        "online": replace(_STONES_TRAINED_FIRST, deep="a2c", deep_mode=SAMPLED),
    },
)

"""Who plays whom when the user does not say."""

from dataclasses import dataclass, field, replace

from gym_matrixgames.players.paper import MODELS, NINE_MODELS, STONE_LEARNERS
from gym_matrixgames.sb3.presets import ALGORITHMS

from .records import ARGMAX, SAMPLED, Answer, Contender

GAMES = ("chaves", "stones")
MORE_GAMES = ("matching_pennies", "oneill", "rpsls", "random(4, 6)")
"""The games that the full preset adds, with the default line-up, for the generalists."""
RAW_MOVES = ("history", "frequencies", "own_history")
HISTORY = 10
CONTROL = "best_context"
RELATED, UNRELATED, RECIPROCAL = "(related)", "(unrelated)", "(reciprocal)"
REACTING, NOT_REACTING = "(reacting)", "(not reacting)"
SEEN, UNSEEN = "(seen kinds)", "(new kinds)"
HALF_A, HALF_B = "(half A)", "(half B)"
GROUPS = {
    HALF_A: "Half A, every other opponent in alphabetical order, on which our settings were chosen",
    HALF_B: "Half B, the rest",
    SEEN: "Flaws of the kinds in training, with other settings",
    UNSEEN: "Flaws of kinds that training never has",
    RELATED: "Held out, but related to the rules that procedural draws",
    UNRELATED: "Unrelated, since procedural cannot express them",
    REACTING: "Those that react to the agent's moves",
    NOT_REACTING: "Those that play the same, whatever the agent does",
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
    in_full: tuple[str, ...] = ()
    """The agents that the full preset adds, besides those of `answer`."""
    history: int | None = None
    """How many last moves the networks observe, if that is not `HISTORY`."""
    controls: tuple[str, ...] = ()
    """The control agents, which play beside the champions in every preset."""
    supervised: str = ""
    """A forecaster that comes trained. Where it can play, it is judged against `modern`."""
    answer: Answer = field(default_factory=dict)
    """The rows of the full preset's first table. Its network may train for longer than `deep`."""


@dataclass(frozen=True)
class Lineup:
    always: tuple[str, ...]
    """The agents that play beside the champions in every preset."""
    population: dict[str, float]
    """The generalist's training opponents, with their weights."""
    held_out: dict[str, tuple[str, ...]]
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
            chosen += *(spec for pair in tuned.answer.values() for spec in pair), *tuned.in_full
        return tuple(dict.fromkeys(chosen))


def without_networks(specs: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(spec for spec in specs if spec.partition("(")[0] not in ALGORITHMS)


UNSEEN_SCHEDULE = "blocks([(2, 14), (0, 31), (1, 9), (2, 6), (1, 27), (0, 12)])"
CYCLE = "sequence([0, 0, 1, 2, 1])"
ON_CONTEXTS = "ppo(observe=['contexts'], budget_times=0.25)"  # It learns nothing more after that.
ON_THE_PILE = "ppo(observe=['pile'])"
SAFE_ENSEMBLE = "safe(ensemble, budget=5)"
LONG_PPO = "ppo(budget_times=10)"
LONG_RECURRENT = "recurrent_ppo(observe=['history', 'own_history'], budget_times=10)"
LONG_TABLE = "q_table(depth=3, budget_times=10)"
SHORT_NAMES = {
    UNSEEN_SCHEDULE: "new blocks",
    CYCLE: "cycle of 5",
    ON_CONTEXTS: "ppo on contexts",
    ON_THE_PILE: "ppo on the pile",
    LONG_PPO: "long ppo",
    LONG_RECURRENT: "long recurrent_ppo",
    LONG_TABLE: "long q_table",
}
_OTHER_LEARNERS = (
    "smooth_fictitious_play",
    "hedge(rate=10)",
    "optimistic_hedge(rate=5)",
    "regret_matching",
    "regret_matching_plus",
    "exp3(rate=10)",
    "wolf_phc",
    "reward_inaction",
    "reward_penalty(step=0.9)",
    "roth_erev(forgetting=0.02)",
    "ngram(order=1)",
    "q_table",
    "planner",
)
_MB1_CONTROLS = "mb1_from_rewards(c=4)", "q_table(depth=0, gamma=0, step=0.25)"
"""Neither is told the payoffs, and both step as mb1(c=4) does. Only the first has a model."""

MATRIX = Lineup(
    always=(*MODELS, "minimax", "ensemble"),
    population={"procedural": 7, "fictitious_play": 1, "hedge": 1, "ngram": 1},
    held_out={
        UNSEEN_SCHEDULE: (RELATED, NOT_REACTING),
        CYCLE: (RELATED, NOT_REACTING),
        "switching": (RELATED, NOT_REACTING),
        "drifting": (RELATED, NOT_REACTING),
        "win_stay_lose_shift": (RELATED, REACTING),
        "noisy(copycat)": (RELATED, REACTING),
        "gullible": (RELATED, REACTING),
        "mb1": (RELATED, REACTING),
        "mb3(window=10)": (RELATED, REACTING),
        "delayed_reply": (UNRELATED, REACTING),
        "overdue": (UNRELATED, NOT_REACTING),
        "hold_or_cycle": (UNRELATED, REACTING),
    },
    tuned={
        "generalist": Tuned(
            observe=RAW_MOVES,
            classic="mb1",
            modern="ensemble",
            deep="ppo",
            deep_mode=ARGMAX,
            in_full=(
                *NINE_MODELS,
                *("a2c", "dqn", "q_table(depth=3)", CONTROL, ON_CONTEXTS),
                *("hedge", "planner", SAFE_ENSEMBLE),
            ),
            supervised="neural",
            answer={
                # On the held-out opponents it beats the champion, so it is the harder test.
                "classic": Contender("mb2(window=3)", control="minimax"),
                "deep": Contender(LONG_RECURRENT, control=LONG_TABLE),
                "modern": Contender("ensemble", control="ngram"),
            },
        ),
        "specialist": Tuned(
            observe=RAW_MOVES,
            classic="mb2(window=3)",
            modern="ngram(order=1)",
            deep="ppo",
            deep_mode=ARGMAX,
            in_full=("mb1(c=4)", "q_table(depth=2)"),
        ),
        "online": Tuned(
            observe=RAW_MOVES,
            classic="mb1(c=4)",
            modern="ensemble",
            deep="a2c",
            deep_mode=SAMPLED,
            in_full=(*_MB1_CONTROLS, *_OTHER_LEARNERS),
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
    held_out=MATRIX.held_out | dict.fromkeys(_RECIPROCATORS, (RECIPROCAL, REACTING)),
    familiar=tuple(
        spec for spec, name in _RECIPROCATORS.items() if name in ("stern", "generous", "probing")
    ),
    tuned={
        protocol: replace(
            tuned,
            modern="planner",
            controls=DILEMMA_CONTROLS,
            answer=tuned.answer and tuned.answer | {"modern": Contender("planner", "tit_for_tat")},
        )
        for protocol, tuned in MATRIX.tuned.items()
    },
)
"""For a game in which both can gain, so that a move also pays through the answers to it."""

_ENSEMBLE_PARTS = "longest_match", "averaging", "fallback", "second_guessing", "contexts", "mixers"
_AS_IN_THE_TEXT = "mb2(play='mixed', window=10)"
"""It draws its moves. The bots read every variant that plays its best reply outright."""
_RECURRENT_FOR_BOTS = (
    "recurrent_ppo(budget_times=100, history=3, n_envs=1024, n_steps=8, batch_size=1024, "
    "n_epochs=1, learning_rate=0.003, ent_coef=0.15, policy_kwargs={'lstm_hidden_size': 128, "
    "'shared_lstm': True, 'enable_critic_lstm': False, 'net_arch': [64], 'activation_fn': 'ReLU'})"
)
_TABLE_FOR_BOTS = "q_table(depth=3, budget_times=100)"
SHORT_NAMES |= {
    _AS_IN_THE_TEXT: "mixed mb2(window=10)",
    _RECURRENT_FOR_BOTS: "long recurrent_ppo",
    _TABLE_FOR_BOTS: "long q_table",
}
ROSHAMBO = replace(
    MATRIX,
    population={"tally": 10, "procedural": 6, "rotator": 3}
    | dict.fromkeys(("ngram(1)", "ngram(2)", "hedge", "overdue", "noisy(beat_last, 0.5)"), 1),
    tuned=MATRIX.tuned
    | {
        "generalist": replace(
            MATRIX.tuned["generalist"],
            classic=_AS_IN_THE_TEXT,
            deep_mode=SAMPLED,
            in_full=(
                *("roshambo('greenberg')", "roshambo('iocainebot')", "best_context('blend')"),
                *(f"ensemble(without={part!r})" for part in _ENSEMBLE_PARTS),
            ),
            answer={
                "classic": Contender(_AS_IN_THE_TEXT, control="minimax"),
                "deep": Contender(_RECURRENT_FOR_BOTS, control=_TABLE_FOR_BOTS),
                "modern": Contender("ensemble", control="ngram"),
            },
        )
    },
)
"""For the RoShamBo bots. Its choices were made on half A."""

AXELROD = replace(
    GENERAL_SUM,
    always=("mb1", "ensemble"),  # Here they always defect, as MB2, MB3 and minimax would too.
    tuned=GENERAL_SUM.tuned
    | {
        "generalist": replace(
            GENERAL_SUM.tuned["generalist"],
            in_full=(
                "axelrod('EvolvedLookerUp2_2_2')",
                "planner(discount=0)",
                "planner(prior=False)",
            ),
            supervised="",
            answer={
                "classic": Contender("mb1", control="always_defect"),
                "deep": Contender(LONG_PPO, control=LONG_TABLE),
                "modern": Contender("planner", control="tit_for_tat"),
            },
        )
    },
)
"""For Axelrod's strategies. Its choices were made on half A."""

_STONES_TRAINED_FIRST = Tuned(
    observe=("pile",),
    classic="stones_left(step=0.4)",
    modern="q_learning(step=0.9)",
    deep="ppo",
    deep_mode=ARGMAX,
    in_full=("move_number(step=0.4)",),
)
STONES = Lineup(
    always=STONE_LEARNERS,
    population={"flawed(chance=0.9)": 2, "flawed(spots=2)": 1, "flawed(spots=2, chance=0.6)": 1},
    held_out=dict.fromkeys(("flawed", "flawed(chance=0.5)", "flawed(spots=3, chance=0.3)"), (SEEN,))
    | dict.fromkeys(("flawed(mends=3)", "flawed(provoked=True)"), (UNSEEN,)),
    tuned={
        "generalist": replace(
            _STONES_TRAINED_FIRST,
            observe=("pile", "frequencies"),
            modern="opponent_model",
            deep_mode=SAMPLED,  # It looks for a flaw better by chance than by one fixed route.
            in_full=(),
            controls=("perfect", ON_THE_PILE),
            answer={
                "classic": Contender("stones_left(step=0.4)", control="perfect"),
                "deep": Contender("ppo", control=ON_THE_PILE),
                "modern": Contender("opponent_model", control="q_learning(step=0.9)"),
            },
        ),
        "specialist": _STONES_TRAINED_FIRST,
        "online": replace(_STONES_TRAINED_FIRST, deep="a2c", deep_mode=SAMPLED),
    },
)

"""From the members of a policy file to an SB3 model. SB3 unpickles only what is trusted."""

import contextlib
import inspect
import json
import sys
import warnings
from pathlib import Path
from typing import Any

from stable_baselines3.common.type_aliases import TrainFreq

from gym_matrixgames.envs.config import config_from_data
from gym_matrixgames.envs.wrapper_check import is_from_library
from gym_matrixgames.policies.policy_files import Files, Record, zipped
from gym_matrixgames_agents import checks

from .networks import keeping_global_generators
from .pickles import NeedsCode, holds_bytecode, is_pickled, is_schedule, read_entry, was_annealed
from .presets import algorithm_class
from .vec_env import keep_shaping

WEIGHTS = ("policy.pth", "policy.optimizer.pth")
NETWORK = ("policy_class", "policy_kwargs")
REBUILT = ("lr_schedule", "exploration_schedule", "delta_std_schedule", "weights")
"""The attributes that SB3 makes anew from others when it loads a model."""
NEVER_READ = (*REBUILT, "_last_lstm_states", "env", "observation_space", "action_space")
"""The attributes that are never read from a file.

The spaces come from our own record. An "env" would be imported by its name.
"""


def full_name(cls: type) -> str:
    return f"{cls.__module__}.{cls.__qualname__}"


def model_to_play(path: Path, files: Files, record: Record, trust: bool) -> Any:
    data = {
        name: entry for name, entry in attributes_of(path, files).items() if not is_schedule(name)
    }
    plain, code, _ = _split_attributes(path, files, data, trust)
    return _load(path, algorithm_class(record["algorithm"]), files, record, plain, code, None)


def model_to_train(
    path: Path, files: Files, record: Record, env: Any, trust: bool, shaped: bool | None
) -> Any:
    data = attributes_of(path, files)
    if record["version"] in (1, 2) and "shaped" not in data:
        data |= _shaping_of_old_file(path, data, record, warn=shaped is None and env is not None)
    if shaped is not None:
        data["shaped"] = checks.flag("shaped", shaped)
    if trust and _from_this_python(files):
        data |= record.get("schedules", {})
    plain, code, lost = _split_attributes(path, files, data, trust)
    if lost:
        remedy = "with the Python that saved it" if trust else "with trust=True, if you trust it"
        warnings.warn(
            f"{path} holds {' and '.join(lost)} as code, which was not run. The model plays as it "
            f"did, but would learn with the defaults for those. To keep them, load it {remedy}.",
            stacklevel=3,
        )
    if "shaped" in plain and env is not None:
        _keep_rollout(plain, getattr(env, "num_envs", 1))
    model = _load(path, _class_to_train(path, record), files, record, plain, code, env)
    if plain.get("shaped"):
        keep_shaping(model)
    return model


def attributes_of(path: Path, files: Files) -> Record:
    """SB3's JSON of the model's attributes."""
    try:
        return dict(json.loads(files["data"]))
    except (KeyError, TypeError, ValueError):
        raise ValueError(f"{path} is damaged: it has no model. Save or copy it again.") from None


def _shaping_of_old_file(path: Path, data: Record, record: Record, warn: bool) -> Record:
    from_train = was_annealed(data)
    if config_from_data(record["env"]).kind != "matrix":
        return {"shaped": False} if from_train else {}
    if warn:
        warnings.warn(
            f"{path} is from a release that did not record whether the rewards were centred and "
            f"scaled, as sb3.train and the benchmark do. It goes on with shaped={from_train}. "
            "Pass shaped=True or shaped=False to say which it was.",
            stacklevel=4,
        )
    return {"shaped": True} if from_train else {}


def _keep_rollout(data: Record, n_envs: int) -> None:
    """Rescale the steps per env in `data`, so that `n_envs` envs keep the rollout's size.

    Our presets step many envs a few times. With one env, a few steps would be too few.
    """

    def steps(before: int) -> int:
        return max(before * int(data["n_envs"]) // n_envs, 1)

    if "train_freq" in data:
        data["train_freq"] = TrainFreq(steps(data["train_freq"][0]), data["train_freq"][1])
    elif "n_steps" in data:
        data["n_steps"] = steps(data["n_steps"])


def _from_this_python(files: Files) -> bool:
    this = f"Python: {sys.version_info.major}.{sys.version_info.minor}."
    return this.encode() in files.get("system_info.txt", b"")


def _split_attributes(
    path: Path, files: Files, data: Record, trust: bool
) -> tuple[Record, Record, list[str]]:
    """The attributes that could be read, the entries for SB3 to unpickle, and those left out."""
    trust, plain, code, lost = checks.flag("trust", trust), {}, {}, []
    for name, entry in data.items():
        try:
            if name not in NEVER_READ:
                plain[name] = read_entry(entry) if is_pickled(entry) else entry
        except NeedsCode:
            if trust and (_from_this_python(files) or not holds_bytecode(entry)):
                code[name] = entry
            elif name not in NETWORK:
                lost.append(name)
            elif trust:
                raise ValueError(
                    f"{path} holds {name} as code for another version of Python. Load it with the "
                    "Python that saved it, or define that in a module that can be imported."
                ) from None
            else:
                raise ValueError(
                    f"{path} needs code of its own for its {name}, and that could do anything on "
                    "this machine. If you trust the file, add trust=True."
                ) from None
    return plain, code, lost


def _class_to_train(path: Path, record: Record) -> Any:
    """The user's subclass if this program has defined it, or else SB3's own class."""
    base, wanted = algorithm_class(record["algorithm"]), record.get("subclass")
    if not wanted:
        return base
    family = [base]
    while family:
        cls = family.pop()
        family += cls.__subclasses__()
        if full_name(cls) == wanted:
            with contextlib.suppress(TypeError):  # These are what SB3's `load` passes.
                inspect.signature(cls).bind(policy=0, env=0, device=0, _init_setup_model=0)
                return cls
    warnings.warn(
        f"{path} was saved from {wanted}, which is not defined here or does not take SB3's "
        f"arguments. It plays as it did, but would learn as a plain {base.__name__}. To keep the "
        "class, import it first.",
        stacklevel=4,
    )
    return base


def _load(
    path: Path, cls: Any, files: Files, record: Record, plain: Record, code: Record, env: Any
) -> Any:
    config = config_from_data(record["env"])
    plain["observation_space"] = config.observation_space()
    plain["action_space"] = config.action_space()
    if is_from_library(cls):  # It would not know where to put a subclass's further networks.
        files = {n: part for n, part in files.items() if n in WEIGHTS or not n.endswith(".pth")}
    archive = zipped(files | {"data": json.dumps(dict.fromkeys(plain) | code).encode()})
    try:
        with keeping_global_generators(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "You have specified a mini-batch size")
            # Given its seed, SB3 would seed the env with it. The last observation is for vetting.
            model = cls.load(archive, env, "cpu", plain, force_reset=False, seed=None)
    except Exception as error:
        raise ValueError(
            f"{path} could not be loaded ({type(error).__name__}: {str(error)[:300]}). If it is "
            "damaged, save or copy it again."
        ) from error
    model.seed = plain.get("seed")
    return model

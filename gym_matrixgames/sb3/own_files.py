"""SB3's own files, as `model.save` and its callbacks write them: what is in one, and for what."""

import base64
import json
from pathlib import Path
from typing import Any

from gym_matrixgames.envs import record as env_record
from gym_matrixgames.envs.config import Config, config_as_data
from gym_matrixgames.policies.policy_files import Files, Record

from .loading import attributes_of
from .pickles import PICKLED, NeedsCode, attributes_in
from .vetting import read_env_record

SIGNS = {
    "ars": "n_delta",
    "trpo": "cg_max_steps",
    "qrdqn": "n_quantiles",
    "dqn": "exploration_rate",
    "ppo": "n_epochs",
    "a2c": "vf_coef",
}
"""An attribute of each algorithm that none of the later ones has."""


def record_of(path: Path, files: Files, given: Config | None) -> Record:
    """Make the record that `save_model` would have added. `given` serves if the file has none."""
    data = attributes_of(path, files)
    algorithm = next((name for name, sign in SIGNS.items() if sign in data), None)
    if algorithm is None or "observation_space" not in data:
        raise ValueError(f"{path} holds no SB3 model with discrete actions. Name another file.")
    classes = json.dumps([data.get("policy_class"), data.get("rollout_buffer_class")])
    if "sb3_contrib.common.maskable" in classes:
        algorithm = "maskable_ppo"
    elif b"lstm_actor" in files.get("policy.pth", b""):
        algorithm = "recurrent_ppo"
    space = data["observation_space"]
    try:
        text = attributes_in(base64.b64decode(space[PICKLED]), [env_record.ATTRIBUTE])
    except NeedsCode:
        text = {}
    record: Any = read_env_record(text.get(env_record.ATTRIBUTE), data.get("start_time"), path)
    if record is None:
        if given is None:
            raise ValueError(_how_to_name_the_env(path))
        _check_sizes(path, data, given)
        record = {"env": config_as_data(given), "wrappers": {}}
    return {
        "version": None,
        "algorithm": algorithm,
        "env": record["env"],
        "wrappers": record["wrappers"],
    }


def _how_to_name_the_env(path: Path) -> str:
    return (
        f"{path} does not record the env that it last trained in. It is from release 1.2.0 or "
        "earlier, or trained on after SB3's own load, or is from under a wrapper with a space of "
        "its own. If no wrapper changed the observations or actions, give the "
        f"options that gym.make had, as in policy({str(path)!r}, game='chaves', history=10), or "
        "with stones=20 for the stone game."
    )


def _check_sizes(path: Path, data: Record, config: Config) -> None:
    found = data["observation_space"].get("_shape"), str(data["action_space"].get("n"))
    if found != ([config.layout.size], str(config.layout.moves)):
        raise ValueError(
            f"{path} takes observations of shape {found[0]} and has {found[1]} actions, but those "
            f"options give [{config.layout.size}] and {config.layout.moves}. Give all the options "
            "that it was trained with. Stacked observations are not supported."
        )

"""Policy files: SB3's own zip, plus a record of the game and observation that it was trained on."""

import io
import json
import os
import zipfile
from pathlib import Path
from typing import Any

from gym_matrixgames.envs.policy_players import policy_player
from gym_matrixgames.envs.settings import Setting, setting_from, setting_of
from gym_matrixgames.support.versioned import parse_versioned, stamp
from gym_matrixgames.support.writing import write_atomically
from gym_matrixgames_agents import Player, StonePlayer, checks

from .api import trained_setting
from .presets import ALGORITHMS, algorithm_class, require_sb3

RECORD = "matrixgames.json"
FORMAT, VERSION = "gym-matrixgames policy", 1


def policy_bytes(model: Any, env: Any = None) -> bytes:
    setting = trained_setting(model, env)
    names = {reference.partition(":")[2]: name for name, reference in ALGORITHMS.items()}
    algorithm = checks.one_of("kind of model", type(model).__name__, names)
    archive = io.BytesIO()
    model.save(archive)
    record = stamp(FORMAT, VERSION) | {"algorithm": names[algorithm], "env": setting.describe()}
    with zipfile.ZipFile(archive, "a") as opened:
        opened.writestr(RECORD, json.dumps(record))
    return archive.getvalue()


def save_model(model: Any, path: str | os.PathLike[str], env: Any = None) -> None:
    """Save a model with its game and observation. SB3's own `load` can open the file too."""
    write_atomically(_zip_path(path), policy_bytes(model, env))


def _zip_path(path: str | os.PathLike[str]) -> Path:
    """Like SB3, add .zip to a name that has no ending."""
    found = Path(path).expanduser()
    return found if found.suffix else found.with_name(f"{found.name}.zip")


def _load(path: Path, env: Any = None) -> tuple[Any, Setting]:
    require_sb3()
    from .training import leaving_no_trace

    try:
        with zipfile.ZipFile(path) as opened:
            damaged = opened.testzip()
            record = parse_versioned(opened.read(RECORD), path, FORMAT, VERSION)
    except FileNotFoundError:
        raise ValueError(f"There is no policy file {path} (looking from {Path.cwd()}).") from None
    except zipfile.BadZipFile as error:
        damaged = str(error)
    except KeyError:
        raise ValueError(
            f"{path} does not record its game. Load it with SB3, and save it again with "
            "gym_matrixgames.sb3.save_model(model, path, env)."
        ) from None
    if damaged:
        raise ValueError(f"{path} is damaged or not a policy ({damaged}). Save or copy it again.")
    setting = setting_from(record["env"])
    if env is not None:
        saved, wanted = _essentials(setting), _essentials(setting_of(env))
        if different := [name for name in saved if saved[name] != wanted.get(name)]:
            shown = ", ".join(f"{name}={str(saved[name])[:80]}" for name in different)
            raise ValueError(f"{path} was trained with {shown}. Make the env with those.")
    with leaving_no_trace():
        return algorithm_class(record["algorithm"]).load(path, env, device="cpu"), setting


def load_policy(
    path: str | os.PathLike[str], *, deterministic: bool = False
) -> Player | StonePlayer:
    """A policy saved by save_model or the benchmark. It is a pickle: load only what you trust."""
    model, setting = _load(_zip_path(path))
    from .brains import NetworkBrain

    return policy_player(NetworkBrain(model), setting, checks.flag("deterministic", deterministic))


def load_model(path: str | os.PathLike[str], env: Any) -> Any:
    """A saved policy as an SB3 model for `env`, whose game and observation must be its own."""
    return _load(_zip_path(path), env)[0]


def _essentials(setting: Setting) -> dict[str, Any]:
    """What a network depends on. Names, labels and who starts are not among it."""
    described = setting.describe()
    game = described.pop("game", {})
    described |= {key: game.get(key) for key in ("payoffs", "opponent_payoffs")}
    described.pop("first", None)
    if "clock" not in described["observe"]:
        described.pop("rounds", None)
    return described

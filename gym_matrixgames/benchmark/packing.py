"""Players and learners made ready to be sent to another process."""

import copy
import functools
import io
import pickle
from dataclasses import dataclass, field
from typing import Any

from gym_matrixgames.players.user_files import lasting_name
from gym_matrixgames.support.pickling import ByValue, by_value


@dataclass(frozen=True)
class Packed:
    spec: str
    """Or, for an object that the user passed, its name."""
    from_user: bool
    """Whether it rests on a user's code or files, so that its spec does not say what it is."""
    holds_code: bool
    """Whether a user's class or function is in it, which may keep state anywhere."""
    pickled: bytes
    original: Any = field(default=None, compare=False, repr=False)
    """Stays in this process, where unpickling would cut a user's class off from its globals."""

    def unpack(self) -> Any:
        return pickle.loads(self.pickled) if self.original is None else copy.deepcopy(self.original)

    def __reduce__(self) -> tuple[Any, ...]:
        return Packed, (self.spec, self.from_user, self.holds_code, self.pickled)

    def is_same_as(self, other: "Packed") -> bool:
        return self.spec == other.spec or self._identity == other._identity

    @functools.cached_property
    def _identity(self) -> bytes:
        return by_value(self.original, _ClassesByName)


class _ClassesByName(ByValue):
    """Two runs of one file give two classes, which are still the same player."""

    def persistent_id(self, thing: object) -> str | None:
        if isinstance(thing, type) and (name := lasting_name(thing.__module__)) != thing.__module__:
            return f"{name}.{thing.__qualname__}"
        return None


def pack(spec: str, thing: object, from_user: bool) -> Packed:
    pickler = ByValue(content := io.BytesIO())
    try:
        pickler.dump(thing)
        return Packed(spec, from_user, pickler.met_users_code, content.getvalue(), thing)
    except (TypeError, pickle.PicklingError) as error:
        raise ValueError(
            f"{spec} cannot be sent to a worker ({error}). Open files and the like in reset."
        ) from None

"""Advice for the names that NumPy has and clquilt does not."""

from types import ModuleType
from typing import Any, NoReturn

_REPLACEMENTS = {"array": "clquilt.asarray", "dot": "the operator @"}


def advise(namespace: dict[str, Any], counterpart: ModuleType) -> None:
    """Give a module a __getattr__. Type checkers must not see it, or any name passes."""

    def refuse(name: str) -> NoReturn:
        message = f"{namespace['__name__']} has no attribute {name!r}"
        if name in _REPLACEMENTS:
            message += f"; use {_REPLACEMENTS[name]}"
        elif not name.startswith("_") and name in vars(counterpart):
            message += (
                f"; if an Array has no method for it, use {counterpart.__name__}.{name} "
                "on the host, with np.asarray and clquilt.asarray to move the data"
            )
        raise AttributeError(message)

    namespace["__getattr__"] = refuse

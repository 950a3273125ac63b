"""Subscribers that pass one device on to other software."""

import importlib
from types import ModuleType

from edge.errors import PupildError


def library(name: str, extra: str) -> ModuleType:
    """A bridge's own library, which only an extra installs."""
    try:
        return importlib.import_module(name)
    except (ImportError, RuntimeError) as error:
        if isinstance(error, ModuleNotFoundError) and error.name == name:
            raise PupildError(
                f"this bridge needs {name}, from the extra pupild[{extra}]: pip install {name}"
            ) from None
        raise PupildError(f"{name} cannot start: {' '.join(str(error).split())}") from None

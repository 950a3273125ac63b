"""Subscribers that pass one device on to other software."""

import importlib
from types import ModuleType

from edge.errors import PupildError


def library(name: str, extra: str) -> ModuleType:
    """A library that only an extra installs."""
    try:
        return importlib.import_module(name)
    except (ImportError, RuntimeError) as error:
        package = name.partition(".")[0]
        if isinstance(error, ModuleNotFoundError) and error.name in (name, package):
            raise PupildError(
                f"{package} is not installed: in pupild's folder, run pip install '.[{extra}]'"
            ) from None
        raise PupildError(f"{package} cannot start: {' '.join(str(error).split())}") from None

"""The operator's own modules, which declare features."""

from importlib import import_module
from typing import Any, Self


class Plugin(str):
    """A module's name. Making one imports the module, and so does unpickling it.

    So whatever holds one brings its features along, into an API worker or a Spark executor.
    """

    def __new__(cls, name: str) -> Self:
        import_module(name)
        return super().__new__(cls, name)

    def __reduce__(self) -> tuple[Any, ...]:
        return Plugin, (str(self),)

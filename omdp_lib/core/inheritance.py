"""What holds for a class's methods need not hold for a subclass that replaces one of them."""

import inspect
from collections.abc import Collection, Mapping
from typing import Any


def replaced(cls: type, name: str) -> set[str]:
    """Return the methods that `cls` has replaced since the ancestor that gave it `name`."""
    giver = next(base for base in cls.__mro__ if name in vars(base))
    theirs = {key: inspect.getattr_static(giver, key) for key in dir(giver) if key[:2] != "__"}
    return {
        key
        for key, method in theirs.items()
        if hasattr(method, "__get__") and inspect.getattr_static(cls, key) is not method
    }


def disinherit(cls: type, defaults: Mapping[str, Any], harmless: Collection[str] = ()) -> None:
    """Reset each attribute in `defaults` that `cls` inherits along with a method that it replaced.

    >>> class Parent:
    ...     proved = True
    ...     def rule(self): ...
    >>> class Child(Parent):
    ...     def rule(self): ...
    >>> disinherit(Child, {"proved": False})
    >>> Child.proved
    False
    """
    for name, default in defaults.items():
        if replaced(cls, name) - {*harmless, *defaults}:
            setattr(cls, name, default)

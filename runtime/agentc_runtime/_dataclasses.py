"""The standard `dataclass`, for the classes that every start defines.

It compiles each method of each class, and most are never printed or compared. Here those methods wait for their first
use. They are then the standard ones.
"""

import dataclasses
from typing import TYPE_CHECKING, Any

__all__ = ["dataclass"]


class _Deferred:
    def __init__(self, cls: type, name: str) -> None:
        self._cls, self._name = cls, name

    def __get__(self, instance: object, owner: type | None = None) -> object:
        fields = [
            (each.name, each.type, dataclasses.field(repr=each.repr, compare=each.compare, hash=each.hash))
            for each in dataclasses.fields(self._cls)
        ]
        # These methods know their class only through `self`, so a class with the same fields can make them.
        method = vars(dataclasses.make_dataclass(self._cls.__name__, fields, init=False, unsafe_hash=True))[self._name]
        setattr(self._cls, self._name, method)
        return method.__get__(instance, owner)


if TYPE_CHECKING:
    from dataclasses import dataclass
else:

    def dataclass(cls: type | None = None, /, *, frozen: bool = False, **options: bool) -> Any:
        if cls is None:
            return lambda cls: dataclass(cls, frozen=frozen, **options)
        cls = dataclasses.dataclass(cls, repr=False, eq=False, frozen=frozen, **options)
        cls.__dataclass_params__.repr = cls.__dataclass_params__.eq = True
        for name in {"__repr__", "__eq__", "__hash__"} - vars(cls).keys():
            setattr(cls, name, _Deferred(cls, name) if frozen or name != "__hash__" else None)
        return cls

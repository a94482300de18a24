"""Python names for the names in a spec."""

import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import count

# Written out, so that the output depends on neither pydantic's version nor Python's.
_MODEL_ATTRIBUTES = frozenset(
    """Config construct copy dict from_orm json mro parse_file parse_obj parse_raw register schema schema_json
    update_forward_refs validate model_computed_fields model_config model_construct model_copy model_dump
    model_dump_json model_extra model_fields model_fields_set model_json_schema model_parametrized_name
    model_post_init model_rebuild model_validate model_validate_json model_validate_strings""".split()  # noqa: SIM905
)

_BUILTINS = frozenset(
    """abs aiter all anext any ascii bin bool breakpoint bytearray bytes callable chr classmethod
    compile complex copyright credits delattr dict dir divmod enumerate eval exec exit filter
    float format frozenset getattr globals hasattr hash help hex id input int isinstance
    issubclass iter len license list locals map max memoryview min next object oct open ord pow
    print property quit range repr reversed round set setattr slice sorted staticmethod str sum
    super tuple type vars zip""".split()  # noqa: SIM905
)
# What Python 3.12 and 3.13 allow in a name but 3.11 does not. Code that one generates must run on the others.
_NEWER_LETTERS = re.compile(
    r"[\u0cf3\u0ece\u200c-\u200d\u30fb\uff65\U00010efd-\U00010eff\U0001123f-\U00011241\U00011f00-\U00011f59"
    r"\U0001342f-\U00013455\U0001b132\U0001b155\U0001df25-\U0001df2a\U0001e030-\U0001e08f"
    r"\U0001e4d0-\U0001e4f9\U0002b739\U0002ebf0-\U0002ee5d\U00031350-\U000323af]"
)

MODULE_NAMES = _BUILTINS | frozenset(
    "agent annotations args calls ctx deps filters input model_config output rt run schema tools".split()  # noqa: SIM905
)
"""What a generated module and its functions use for themselves, besides names that start with an underscore."""


def variable_name(name: str, types: Collection[str] = ()) -> str:
    """What generated code calls a variable such as `input`, so that it hides neither a builtin nor a type."""
    return free_name(f"{name}_", types) if name in _BUILTINS else name


def is_legal(name: str) -> bool:
    # Python normalises identifiers, so `ﬁle` in source would silently become `file`.
    return name.isidentifier() and not keyword.iskeyword(name) and _normalised(name) == name


def _normalised(name: str) -> str:
    return unicodedata.normalize("NFKC", _NEWER_LETTERS.sub("_", name))


def legal_name(name: str, fallback: str) -> str:
    """A legal name without a leading underscore. `fallback` goes in front of one that cannot start a name."""
    normal = _normalised(name)
    joined = re.sub("_+", "_", "".join(c if f"_{c}".isidentifier() else "_" for c in normal)).strip("_")
    if not joined.isidentifier():
        joined = f"{fallback}_{joined}".rstrip("_")
    return f"{joined}_" if keyword.iskeyword(joined) else joined


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, `name_`, `name_2`, ...: the first that is not taken."""
    return next(candidate for candidate in _variants(name) if candidate not in taken)


def _variants(name: str) -> Iterator[str]:
    stem = name.rstrip("_")
    yield from (name, f"{stem}_")
    yield from (f"{stem}_{number}" for number in count(2))


def python_names(names: Iterable[str], reserved: Collection[str] = (), fallback: str = "field") -> dict[str, str]:
    """A distinct Python name for each name. One that is legal and not reserved always stays as it is."""
    ordered = list(names)
    taken = {*ordered, *reserved}
    chosen = {}
    untried: dict[str, Iterator[str]] = {}
    for name in ordered:
        if is_legal(name) and not name.startswith("_") and name not in reserved:
            chosen[name] = name
        else:
            legal = legal_name(name, fallback)
            chosen[name] = next(free for free in untried.setdefault(legal, _variants(legal)) if free not in taken)
            taken.add(chosen[name])
    return chosen


def field_names(names: Iterable[str]) -> dict[str, str]:
    return python_names(names, _MODEL_ATTRIBUTES)


@lru_cache(maxsize=4096)
def class_name(*path: str) -> str:
    """`class_name("get_order", "args")` is `GetOrderArgs`."""
    words = (word for part in path for word in legal_name(f"x_{part}", "").split("_")[1:])
    return legal_name("".join(word[:1].upper() + word[1:] for word in words), "Type")

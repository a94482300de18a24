"""Python names for the names in a spec."""

import builtins
import keyword
import re
import unicodedata
from collections.abc import Collection, Iterable

# Written out, so that the output does not depend on pydantic's version.
_MODEL_ATTRIBUTES = frozenset(
    """Config construct copy dict from_orm json mro parse_file parse_obj parse_raw register schema schema_json
    update_forward_refs validate model_computed_fields model_config model_construct model_copy model_dump
    model_dump_json model_extra model_fields model_fields_set model_json_schema model_parametrized_name
    model_post_init model_rebuild model_validate model_validate_json model_validate_strings""".split()  # noqa: SIM905
)

MODULE_NAMES = frozenset(
    {
        "agent",
        "annotations",
        "args",
        "calls",
        "ctx",
        "deps",
        "filters",
        "input",
        "output",
        "rt",
        "run",
        "schema",
        "tools",
    }
    | {name for name in vars(builtins) if name.islower()}
)
"""What a generated module and its functions use for themselves, besides names that start with an underscore."""


def is_legal(name: str) -> bool:
    # Python normalises identifiers, so `ﬁle` in source would silently become `file`.
    return name.isidentifier() and not keyword.iskeyword(name) and unicodedata.normalize("NFKC", name) == name


def legal_name(name: str, fallback: str) -> str:
    """A legal name without a leading underscore. `fallback` goes in front of one that cannot start a name."""
    normal = unicodedata.normalize("NFKC", name)
    joined = re.sub("_+", "_", "".join(c if f"_{c}".isidentifier() else "_" for c in normal)).strip("_")
    if not joined.isidentifier():
        joined = f"{fallback}_{joined}".rstrip("_")
    return f"{joined}_" if keyword.iskeyword(joined) else joined


def free_name(name: str, taken: Collection[str]) -> str:
    """`name`, `name_`, `name_2`, ...: the first that is not taken."""
    stem = name.rstrip("_")
    candidate, attempt = name, 0
    while candidate in taken:
        attempt += 1
        candidate = f"{stem}_{attempt if attempt > 1 else ''}"
    return candidate


def python_names(names: Iterable[str], reserved: Collection[str] = (), fallback: str = "field") -> dict[str, str]:
    """A distinct Python name for each name. One that is legal and not reserved always stays as it is."""
    ordered = list(names)
    taken = {*ordered, *reserved}
    chosen = {}
    for name in ordered:
        if is_legal(name) and not name.startswith("_") and name not in reserved:
            chosen[name] = name
        else:
            chosen[name] = free_name(legal_name(name, fallback), taken)
            taken.add(chosen[name])
    return chosen


def field_names(names: Iterable[str]) -> dict[str, str]:
    return python_names(names, _MODEL_ATTRIBUTES)


def class_name(*path: str) -> str:
    """`class_name("get_order", "args")` is `GetOrderArgs`."""
    words = (word for part in path for word in legal_name(f"x_{part}", "").split("_")[1:])
    return legal_name("".join(word[:1].upper() + word[1:] for word in words), "Type")

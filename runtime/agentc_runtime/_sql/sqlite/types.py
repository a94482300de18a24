"""The types of SQLite's columns, functions and operators."""

from collections.abc import Sequence

from agentc_runtime._sql.model import Kind, SqlType, Value
from agentc_runtime._sql.rules import INTEGER, NUMBER, STRING, UNTYPED, by_name, words
from agentc_runtime._sql.tree import Call

MIXED = SqlType("mixed")
AGGREGATES = words("avg count group_concat json_group_array json_group_object max min string_agg sum total")

_AFFINITIES: dict[str, Kind] = {
    "int": "integer",
    **dict.fromkeys(("char", "clob", "text"), "string"),
    "blob": "bytes",
    **dict.fromkeys(("real", "floa", "doub"), "number"),
}
"""SQLite goes by the first of these that a type's name holds."""
_CONVENTIONS: dict[str, Kind] = {
    "bool": "boolean",
    **dict.fromkeys(("datetime", "timestamp"), "datetime"),
    "date": "date",
    "json": "json",
    "uuid": "string",
    **dict.fromkeys(("num", "dec", "money"), "number"),
}
_ALWAYS = by_name(
    {
        "integer": "changes count dense_rank last_insert_rowid ntile random rank row_number total_changes",
        "number": "bm25 cume_dist percent_rank pi total",
        "string": """char concat current_date current_time current_timestamp hex json_array json_group_array
            json_group_object json_object json_quote quote sqlite_version typeof""",
        "bytes": "randomblob zeroblob",
    }
)
_STRICT = by_name(
    {
        "integer": "% & | << >> ~ glob instr length match octet_length",
        "number": "avg round",
        "string": "|| group_concat json json_patch lower ltrim replace rtrim string_agg trim upper",
    }
)
"""Null only if an argument is."""
_SOMETIMES = by_name(
    {
        "integer": "json_array_length json_valid regexp sign unicode",
        "number": """acos acosh asin asinh atan atan2 atanh ceil ceiling cos cosh degrees exp floor julianday ln log
            log10 log2 mod pow power radians sin sinh sqrt tan tanh trunc unixepoch""",
        "string": """-> concat_ws date datetime format highlight json_insert json_remove json_replace json_set
            json_type printf snippet soundex strftime time timediff""",
    }
)
_LIKE_FIRST = words("first_value last_value likelihood likely nth_value nullif unlikely")


def declared_type(name: str) -> SqlType:
    kinds = (kind for part, kind in (*_AFFINITIES.items(), *_CONVENTIONS.items()) if part in name.lower())
    return SqlType(next(kinds, "mixed"))


def cast_type(name: str) -> SqlType:
    return SqlType(next((kind for part, kind in _AFFINITIES.items() if part in name.lower()), "number"))


def common(types: Sequence[SqlType]) -> SqlType:
    kinds = {type_.kind for type_ in types} - {"untyped"}
    if len(kinds) < 2:
        return SqlType(kinds.pop()) if kinds else UNTYPED
    if kinds <= {"integer", "boolean", "number"}:
        return NUMBER if "number" in kinds else INTEGER
    return MIXED


def result(call: Call, arguments: Sequence[Value]) -> Value:
    name, types = call.name, [argument.type for argument in arguments]
    any_null = any(argument.nullable for argument in arguments)
    if name in _ALWAYS:
        return Value(_ALWAYS[name], nullable=False)
    if name in _SOMETIMES or not arguments:
        return Value(_SOMETIMES.get(name, MIXED))
    if name in ("+", "-", "*", "/", "%", "abs", "sum"):
        is_whole = all(type_.kind in ("integer", "boolean") for type_ in types) and name != "abs"
        by_zero = name in ("/", "%") and not (arguments[-1].constant or "0").partition(".")[0].strip("0").isdecimal()
        return Value(INTEGER if is_whole or types == [INTEGER] else NUMBER, any_null or by_zero)
    if name in _STRICT:
        return Value(_STRICT[name], any_null)
    if name in ("substr", "substring"):
        return Value(types[0] if types[0].kind == "bytes" else STRING, any_null or types[0].kind == "bytes")
    if name in ("min", "max"):
        return Value(common(types), any_null)
    if name in ("lag", "lead"):
        return Value(common(types[::2]), len(types) < 3 or any_null)
    return Value(types[0] if name in _LIKE_FIRST else MIXED)

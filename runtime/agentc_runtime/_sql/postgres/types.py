"""The types of PostgreSQL's columns, functions and operators."""

from collections.abc import Sequence

from agentc_runtime._sql.model import Column, SqlType, Value
from agentc_runtime._sql.rules import INTEGER, NUMBER, STRING, UNKNOWN, UNTYPED, by_name, words

BIGINT = SqlType("integer", variant="big")
BOOLEAN = SqlType("boolean")
DATE = SqlType("date")
DATETIME = SqlType("datetime")
DECIMAL = SqlType("decimal")
INTERVAL = SqlType("interval")
JSON = SqlType("json")

BUILT_IN = by_name(
    {
        "integer": "int2 int4 oid serial serial2 serial4 smallserial",
        "number": "float4 float8",
        "decimal": "numeric",
        "string": """bit bpchar char cidr citext inet ltree macaddr macaddr8 money name regclass regtype text tsquery
            tsvector varbit varchar xml""",
        "boolean": "bool",
        "date": "date",
        "datetime": "timestamp timestamptz",
        "time": "time timetz",
        "interval": "interval",
        "uuid": "uuid",
        "bytes": "bytea",
        "json": "json jsonb",
    }
) | dict.fromkeys(("int8", "bigserial", "serial8"), BIGINT)
_STATISTICS = words("stddev stddev_pop stddev_samp var_pop var_samp variance")
AGGREGATES = _STATISTICS | words(
    """any_value array_agg avg bit_and bit_or bit_xor bool_and bool_or corr count covar_pop covar_samp every json_agg
    json_arrayagg json_object_agg json_objectagg jsonb_agg jsonb_object_agg max min mode percentile_cont
    percentile_disc regr_count regr_intercept regr_r2 regr_slope string_agg sum"""
)

_ALWAYS = by_name(
    {
        "integer": "grouping num_nonnulls num_nulls",
        "number": "cume_dist percent_rank pi random",
        "string": """concat current_catalog current_database current_role current_user merge_action pg_typeof
            quote_nullable session_user user version""",
        "date": "current_date",
        "datetime": "clock_timestamp current_timestamp localtimestamp now statement_timestamp transaction_timestamp",
        "time": "current_time localtime",
        "uuid": "gen_random_uuid uuid_generate_v4 uuidv4 uuidv7",
        "json": """json_agg json_array json_build_array json_build_object json_object_agg jsonb_agg jsonb_build_array
            jsonb_build_object jsonb_object_agg""",
    }
) | dict.fromkeys(words("count dense_rank rank regr_count row_number"), BIGINT)
_STRICT = by_name(
    {
        "integer": """ascii bit_length cardinality char_length character_length json_array_length jsonb_array_length
            length levenshtein ntile octet_length position regexp_count strpos width_bucket""",
        "number": "acos asin atan atan2 cbrt cos degrees radians similarity sin tan ts_rank ts_rank_cd <-> <=>",
        "decimal": "div to_number trim_scale",
        "string": """array_to_string btrim chr encode initcap json_object_keys json_typeof jsonb_object_keys
            jsonb_pretty jsonb_typeof left lpad ltrim md5 normalize overlay phraseto_tsquery plainto_tsquery quote_ident
            quote_literal regexp_replace regexp_split_to_table repeat replace reverse right rpad rtrim split_part
            string_agg to_hex to_tsquery to_tsvector translate ts_headline unaccent websearch_to_tsquery""",
        "boolean": "&& <@ ? ?& ?| @> @@ ^@ ~ ~* ~~ ~~* !~ !~* bool_and bool_or every isfinite regexp_like starts_with",
        "date": "date make_date to_date",
        "datetime": "date_bin make_timestamp make_timestamptz to_timestamp",
        "time": "make_time",
        "interval": "age justify_days justify_hours justify_interval make_interval",
        "bytes": "decode sha256 sha512",
        "json": """#- array_to_json json_array_elements json_strip_nulls jsonb_array_elements jsonb_insert jsonb_set
            jsonb_path_query jsonb_path_query_array jsonb_strip_nulls to_json to_jsonb""",
    }
) | dict.fromkeys(("currval", "nextval", "setval"), BIGINT)
"""Null only if an argument is."""
_SOMETIMES = by_name(
    {
        "integer": "array_length array_lower array_ndims array_position array_upper",
        "number": "corr covar_pop covar_samp regr_intercept regr_r2 regr_slope",
        "string": """->> #>> current_schema current_setting json_array_elements_text json_extract_path_text json_value
            jsonb_array_elements_text jsonb_extract_path_text regexp_substr string_to_table""",
        "boolean": "@? json_exists jsonb_path_exists jsonb_path_match overlaps",
        "json": """-> #> json_arrayagg json_extract_path json_object json_objectagg json_query jsonb_extract_path
            jsonb_path_query_first row_to_json""",
    }
) | dict.fromkeys(
    words("regexp_match regexp_matches regexp_split_to_array string_to_array"), SqlType("array", item=STRING)
)
_LIKE_FIRST = words(
    """abs any_value array_append array_cat array_remove array_replace bit_and bit_or bit_xor max min substr & | # <<
    >> @ [:]"""
)
_ORDERS = (("integer", "decimal", "number"), ("date", "datetime"))


def common(types: Sequence[SqlType]) -> SqlType:
    typed = [*dict.fromkeys(type_ for type_ in types if type_ != UNTYPED)]
    kinds = {type_.kind for type_ in typed}
    if len(typed) < 2:
        return typed[0] if typed else UNTYPED
    if kinds == {"integer"}:
        return BIGINT
    if kinds == {"array"}:
        return SqlType("array", item=common([type_.item or UNKNOWN for type_ in typed]))
    if kinds == {"integer", "decimal"} and DECIMAL not in typed:
        return SqlType("decimal", variant="whole")
    order = next((order for order in _ORDERS if kinds <= {*order}), None)
    return SqlType(max(kinds, key=order.index)) if order else SqlType(typed[0].kind) if len(kinds) == 1 else UNKNOWN


def result(name: str, arguments: Sequence[Value]) -> Value | None:
    """None for a function that is not known."""
    types, any_null = [argument.type for argument in arguments], any(argument.nullable for argument in arguments)
    if name in _ALWAYS:
        return Value(_ALWAYS[name], nullable=False)
    if name in _SOMETIMES:
        return Value(_SOMETIMES[name])
    if name == "~" and len(types) == 1:
        return Value(types[0], any_null)
    if name in _STRICT:
        return Value(_STRICT[name], any_null)
    if name in ("array", "array_agg"):
        item = common(types)
        return Value(SqlType("array", item=STRING if item == UNTYPED else item), nullable=False)
    if not arguments:
        return None
    if found := _of_nullable(name, arguments):
        return found
    type_ = _of_strict(name, types)
    return Value(type_, any_null) if type_ else None


def rows_of(name: str, arguments: Sequence[Value]) -> list[Column] | None:
    if name == "unnest":
        return [Column("", each.type.item or UNKNOWN) for each in arguments]
    if name.startswith(("json_each", "jsonb_each")):
        return [Column("key", STRING, nullable=False), Column("value", STRING if "text" in name else JSON)]
    if (found := result(name, arguments)) is None:
        return None
    if "array_elements" in name:
        return [Column("value", found.type, "text" in name)]
    return [Column("", found.type, found.nullable and name != "generate_series")]


def _of_nullable(name: str, arguments: Sequence[Value]) -> Value | None:
    """The functions whose nulls do not simply follow from their arguments'."""
    first, types = arguments[0], [argument.type for argument in arguments]
    any_null = any(argument.nullable for argument in arguments)
    match name:
        case "greatest" | "least":
            return Value(common(types), all(argument.nullable for argument in arguments))
        case "nullif":
            return Value(common(types))
        case "first_value" | "last_value" | "nth_value":
            return Value(first.type)
        case "lag" | "lead":
            return Value(common(types[::2]), len(types) < 3 or any_null)
        case "[]" | "unnest":
            return Value(first.type.item or (JSON if first.type == JSON else UNKNOWN))
        case "concat_ws" | "format":
            return Value(STRING, first.nullable)
        case "to_char":
            return Value(STRING, any_null or not arguments[-1].constant)
        case "substring":
            by_pattern = any(type_.kind != "integer" for type_ in types[1:])
            return Value(first.type if first.type.kind == "bytes" else STRING, any_null or by_pattern)
        case "lower" | "upper" if first.type == UNKNOWN:  # A range's bound.
            return Value(UNKNOWN)
        case "mode" | "percentile_disc" | "percentile_cont":
            item = NUMBER if name == "percentile_cont" and types[-1] != INTERVAL else types[-1]
            return Value(SqlType("array", item=item) if len(types) > 1 and first.type.item else item, any_null)
        case _ if name in _STATISTICS:
            return Value(_exact_or_float(first.type))
    return None


def _of_strict(name: str, types: Sequence[SqlType]) -> SqlType | None:
    first, kinds = types[0], {type_.kind for type_ in types}
    match name:
        case "+" | "-" | "*" | "/" | "%" | "mod" | "gcd" | "lcm":
            return _arithmetic(name, types)
        case "||":
            arrays = [type_ for type_ in types if type_.item]
            if arrays or kinds - {"untyped"} in ({"json"}, {"bytes"}):
                return arrays[0] if arrays else common(types)
            return UNKNOWN if "unknown" in kinds and "string" not in kinds else STRING
        case "lower" | "upper":
            return STRING
        case "sum":
            return {INTEGER: BIGINT, BIGINT: SqlType("decimal", variant="whole")}.get(first, first)
        case "avg":
            return _exact_or_float(first)
        case "round" | "trunc" | "ceil" | "ceiling" | "floor" | "sign":
            if len(types) > 1:
                return DECIMAL
            return SqlType("decimal", variant="whole") if first.kind == "decimal" else NUMBER
        case "^" | "power" | "pow" | "sqrt" | "exp" | "ln" | "log" | "log10":
            is_exact = ("decimal" in kinds and "number" not in kinds) or (name == "log" and len(types) == 2)
            return DECIMAL if is_exact else NUMBER
        case "extract":
            return DECIMAL
        case "date_part":
            return NUMBER
        case "date_trunc" | "timezone":
            return types[1] if len(types) > 1 and types[1].kind in ("interval", "time") else DATETIME
        case "generate_series":
            bounds = common(types[:2])
            return DATETIME if bounds.kind in ("date", "untyped") else bounds
        case "array_prepend":
            return types[-1]
    return first if name in _LIKE_FIRST else None


def _exact_or_float(type_: SqlType) -> SqlType:
    return DECIMAL if type_.kind in ("integer", "decimal") else type_


def _arithmetic(name: str, types: Sequence[SqlType]) -> SqlType:
    kinds = [type_.kind for type_ in types]
    if len(types) == 1 or kinds[0] == "json":
        return types[0]
    if {*kinds} <= {"integer", "decimal", "number", "untyped"}:
        found = common(types)
        return DECIMAL if found.kind == "decimal" and name == "/" else UNKNOWN if found == UNTYPED else found
    if "unknown" in kinds:
        return UNKNOWN
    if name in ("*", "/"):
        return INTERVAL if "interval" in kinds else UNKNOWN
    if name == "-" and kinds[1] in ("date", "datetime", "time", "untyped"):
        return INTEGER if {*kinds} <= {"date", "untyped"} else INTERVAL
    if {*kinds} == {"date", "integer"}:
        return DATE
    if "date" in kinds or "datetime" in kinds:
        return DATETIME
    return SqlType("time") if "time" in kinds else INTERVAL if "interval" in kinds else UNKNOWN

"""JSON Schema's vocabulary, and how it differs between drafts."""

from enum import Enum


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


class Draft(Enum):
    FOUR = "draft 4"
    SIX = "draft 6"
    SEVEN = "draft 7"
    Y2019 = "draft 2019-09"
    Y2020 = "draft 2020-12"
    OPENAPI_30 = "OpenAPI 3.0"
    SWAGGER = "Swagger 2.0"
    UNSTATED = "no draft"
    """2020-12, with whatever older drafts wrote differently."""


DRAFT_BY_URI_PART = {
    "draft-03": Draft.FOUR,
    "draft-04": Draft.FOUR,
    "draft-06": Draft.SIX,
    "draft-07": Draft.SEVEN,
    "2019-09": Draft.Y2019,
    "2020-12": Draft.Y2020,
}
REF_STANDS_ALONE = (Draft.FOUR, Draft.SIX, Draft.SEVEN, Draft.OPENAPI_30, Draft.SWAGGER)
NULLABLE = {Draft.OPENAPI_30: ("nullable",), Draft.SWAGGER: ("x-nullable", "nullable")}
"""The keywords that let a value be null too."""

_SINCE_2019 = _words(
    """dependentRequired dependentSchemas minContains maxContains unevaluatedItems unevaluatedProperties
    prefixItems $dynamicRef $recursiveRef"""
)
_SINCE_7 = ("if", "then", "else", *_SINCE_2019)
NOT_IN_DRAFT = {
    Draft.FOUR: ("const", "contains", "propertyNames", *_SINCE_7),
    Draft.SIX: _SINCE_7,
    Draft.SEVEN: _SINCE_2019,
    Draft.Y2019: ("prefixItems", "$dynamicRef", "dependencies"),
    Draft.Y2020: ("additionalItems", "$recursiveRef", "dependencies"),
}

TYPES = _words("string integer number boolean object array null")
FORMATS = _words(
    """date date-time time duration email idn-email hostname idn-hostname ipv4 ipv6 uri uri-reference iri
    iri-reference uri-template uuid json-pointer relative-json-pointer regex"""
)

REFS = ("$ref", "$dynamicRef", "$recursiveRef")
ONE_SCHEMA = _words(
    """items additionalItems unevaluatedItems contains additionalProperties unevaluatedProperties propertyNames
    not if then else"""
)
SCHEMA_LISTS = ("allOf", "anyOf", "oneOf", "prefixItems")
SCHEMA_MAPS = ("properties", "patternProperties", "dependentSchemas")
DEFINITIONS = ("$defs", "definitions")
SAME_VALUE = _words("allOf anyOf oneOf not if then else dependentSchemas")
"""Their schemas judge the value itself, and not a part of it."""

NUMBERS = _words("minimum maximum exclusiveMinimum exclusiveMaximum multipleOf")
COUNTS = _words("minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains")
BY_TYPE = {
    "string": _words("minLength maxLength pattern format"),
    "number": NUMBERS,
    "array": _words(
        "items prefixItems minItems maxItems uniqueItems contains minContains maxContains unevaluatedItems"
    ),
    "object": _words(
        """properties required additionalProperties patternProperties propertyNames minProperties maxProperties
        dependentRequired dependentSchemas unevaluatedProperties"""
    ),
}
RULES = frozenset({"type", "enum", "const", "dependencies", "additionalItems", *REFS, *SAME_VALUE}).union(
    *BY_TYPE.values()
)

TEXT_NOTES = ("title", "description", "contentEncoding", "contentMediaType")
FLAG_NOTES = ("deprecated", "readOnly", "writeOnly")
NOTES = (*TEXT_NOTES, *FLAG_NOTES, "default", "examples")
"""They say something to a reader, and accept every value."""

STRUCTURE = (
    *DEFINITIONS,
    *_words("$schema $id id $anchor $dynamicAnchor $recursiveAnchor $vocabulary $comment contentSchema"),
)
OPENAPI_NOTES = _words("nullable example discriminator xml externalDocs")
DRAFT_3_RULES = {"extends": "allOf", "disallow": "not", "divisibleBy": "multipleOf"}

TYPE_HABITS = {
    **dict.fromkeys(_words("str text char date datetime"), "string"),
    **dict.fromkeys(_words("int long int32 int64"), "integer"),
    **dict.fromkeys(_words("float double decimal"), "number"),
    **dict.fromkeys(_words("dict map"), "object"),
    **dict.fromkeys(_words("list tuple set"), "array"),
    **dict.fromkeys(_words("none nil"), "null"),
    "bool": "boolean",
}
KEYWORD_HABITS = {
    "min": "write 'minimum'",
    "max": "write 'maximum'",
    "fields": "write 'properties'",
    "example": "write 'examples', with a list of values",
    "nullable": 'add "null" to the type, as in type: [string, "null"]',
    "optional": "remove it: a property is optional unless 'required' lists it",
}

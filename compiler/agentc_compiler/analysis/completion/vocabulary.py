"""What the language's own words mean, for an author who has not read the manual. The checker says where they fit."""

from typing import NamedTuple

from agentc_compiler.expressions.filters.descriptions import DESCRIPTIONS

TYPES = {
    "string": "Text.",
    "integer": "A whole number.",
    "number": "A number that may have a fraction.",
    "boolean": "True or false.",
    "decimal": "An exact number, as for money.",
    "date": "A day, such as 2026-01-31.",
    "datetime": "A day with a time.",
    "url": "A web address.",
    "email": "An email address.",
    "uuid": "An identifier in the form of a UUID.",
    "json": "Any value. Templates cannot look into it.",
    "file": "A picture or a document, which the model is sent beside the prompt.",
    "secret": "A password or a key. No model ever sees it.",
    "citation": "A quote with its source, which is looked up in the agent's documents.",
}
TYPE_PREFIXES = {
    "list of": "Any number of values of the type that follows.",
    "optional": "A value of the type that follows, or none.",
    "map of": "Values of the type that follows, each under a name.",
}

NAMES = {
    "deps": "The values that the application supplies for a run.",
    "input": "What this run was asked, in the fields of 'input'.",
    "prompt": "The user's message.",
    "args": "The arguments of this call of the tool.",
    "output": "The answer.",
    "steps": "The values of the steps that have run, by their ids.",
    "previous": "The values of the steps in the round before. In the first round there are none.",
    "loop": "Which round or item this is.",
    "error": "Why the step failed.",
    "calls": "The finished calls of each tool, each with its args and its result.",
    "denied": "The calls of each tool that a person refused.",
    "run": "Today's date, and what this run has used so far.",
    "schema": "The form that the answer must have, as JSON Schema.",
    "expected": "The labels of this row.",
    "scores": "The mean of each score over all rows.",
    "cost": "What the eval cost, in US dollars.",
    "errors": "How many runs failed.",
    "run.today": "Today's date.",
    "run.step": "Which request to the model this is.",
    "run.usage": "The requests, calls, tokens and cost so far.",
    "error.message": "What went wrong, in words.",
    "error.denied": "Whether it failed because a person refused a call.",
    "loop.index": "The number of this round or item, from 1.",
    "loop.index0": "The number of this item, from 0.",
    "loop.revindex": "How many items are left, with this one.",
    "loop.revindex0": "How many items are left after this one.",
    "loop.length": "How many items there are.",
    "loop.first": "Whether this is the first item.",
    "loop.last": "Whether this is the last item.",
}
CONSTANTS = {"not": "Holds if what follows does not.", "true": "Yes.", "false": "No.", "none": "No value."}
OPERATORS = {
    "|": "Passes the value through a filter.",
    "==": "Is the same as.",
    "!=": "Is not the same as.",
    "and": "Both hold.",
    "or": "At least one holds.",
    "is": "Tests the value, as in 'is none'.",
    "in": "Is among the items of a list, or a part of a text.",
    "not in": "Is not among the items of a list, or no part of a text.",
    ">": "Is more than.",
    ">=": "Is at least.",
    "<": "Is less than.",
    "<=": "Is at most.",
    "~": "Joins two texts.",
    "if": "Chooses between two values, as in: A if CONDITION else B.",
    "else": "The value if the condition does not hold.",
}


class Word(NamedTuple):
    description: str
    forms: tuple[str, ...] = ("",)
    """Snippets for what may follow its name. The first that fits is offered. FIELD stands for a field of an item."""


_BY_FIELD = ("", '(attribute="FIELD")')
_FILTER_FORMS = {
    "length": ("",),
    "join": ('("${1:, }")',),
    "first": ("",),
    "last": ("",),
    "map": ('(attribute="FIELD")', '("${1:tojson}")'),
    **dict.fromkeys(("selectattr", "rejectattr"), ('("FIELD")',)),
    **dict.fromkeys(("sum", "min", "max", "sort"), _BY_FIELD),
    **dict.fromkeys(("round", "format_number", "indent"), ("(${1:2})",)),
    "format_date": ('("${1:D MMMM YYYY}")',),
    "truncate": ("(${1:100})",),
    "replace": ('("${1:old}", "${2:new}")',),
    "split": ('("${1:,}")',),
    "matches": ('("${1:pattern}")',),
}
FILTERS = {name: Word(DESCRIPTIONS[name][1], _FILTER_FORMS.get(name, ("",))) for name in _FILTER_FORMS | DESCRIPTIONS}
"""The most used come first."""
TESTS = {
    "true": Word("It is exactly true."),
    "false": Word("It is exactly false."),
    "odd": Word("It is an odd number."),
    "even": Word("It is an even number."),
    "divisibleby": Word("It can be divided by a number with nothing left.", ("(${1:3})",)),
    "matches": FILTERS["matches"],
}
TAGS = {
    "if": Word("Keeps the text up to 'endif' only if a condition holds.", (" $0",)),
    "for": Word("Repeats the text up to 'endfor' for each item of a list.", (" ${1:item} in $0",)),
    "set": Word("Gives a value a name.", (" ${1:name} = $0",)),
    "include": Word("Puts in the template of another file.", (' "$0"',)),
    "raw": Word("Keeps the text up to 'endraw' as it is, with any braces."),
    "elif": Word("Another condition, for when those before it do not hold.", (" $0",)),
    "else": Word("The text for when no condition holds, or the list has no items."),
    "endif": Word("Ends the 'if'."),
    "endfor": Word("Ends the 'for'."),
}

"""Says what a YAML error means to the person who typed it."""

import re

from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from agentc_compiler.diagnostics import Code, Mistake
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.syntax import codes

_QUOTE_IT = "put the whole text in quotes, or write | after the key and the text on the lines below, indented"
_ALIGN_IT = "indent it exactly like the keys that it belongs with"
_CONTENT_LINE = re.compile(r"^(?P<indent> *)(?P<text>[^\s#].*)", re.MULTILINE)
_KEYED_LINE = re.compile(r"\s*(- +)*[^\s:#]+: +\S")
_FIELDS_AFTER_WORDS = re.compile(r"((?:optional +|list of +|map of +)+)(?=\{(?![{%#]))(\{[^{}]*\})?")


def unquoted_template(span: Span) -> Mistake:
    return Mistake(codes.NEEDS_QUOTES, span, "without quotes, YAML reads { as the start of a group of keys", _QUOTE_IT)


def explain_yaml_error(error: Exception, file: SourceFile) -> Mistake:
    if isinstance(error, ReaderError):
        message = f"there is an invisible control character here (U+{error.character:04X})"
        return Mistake(codes.YAML_SYNTAX, file.span(error.position, error.position + 1), message, "delete it")
    if not isinstance(error, MarkedYAMLError) or not error.problem_mark:
        found = re.search(r"^%YAML|\\U", file.text, re.MULTILINE)
        return Mistake(
            codes.YAML_SYNTAX, file.span(*found.span() if found else ()), "this is not YAML 1.2", "remove it"
        )
    here = file.span(error.problem_mark.index, error.problem_mark.index + 1)
    opening = file.span(error.context_mark.index, error.context_mark.index + 1) if error.context_mark else here
    said = f"{error.context} {error.problem}"
    return (
        pasted_code_fence(file)
        or _odd_character(here)
        or _hard_space(here)
        or _within_quotes(said, opening, here)
        or _fields_after_words(here)
        or _missing_quotes(said, here)
        or _line_above(said, here)
        or _structure(said, opening, here)
    )


def pasted_code_fence(file: SourceFile, code: Code = codes.YAML_SYNTAX) -> Mistake | None:
    if fence := re.match(r"\s*(```.*)", file.text):
        message = "this line belongs to the page that the text was copied from"
        return Mistake(code, file.span(*fence.span(1)), message, "delete the two lines that start with ```")
    return None


def _hard_space(here: Span) -> Mistake | None:
    pattern = re.compile(r"^ *(?:- +)?[\w-]+:([^\S \t\n])", re.MULTILINE)
    if found := pattern.search(here.file.text, 0, here.start + len(here.line_text)):
        message = f"the colon is followed by a character that only looks like a space (U+{ord(found[1]):04X})"
        return Mistake(codes.YAML_SYNTAX, here.file.span(*found.span(1)), message, "replace it with an ordinary space")
    return None


def _odd_character(here: Span) -> Mistake | None:
    line_start = here.start - here.column + 1
    indentation = re.match(r" *([^\S ])", here.line_text)
    position = line_start + indentation.start(1) if indentation else here.start
    character = here.file.text[position : position + 1]
    span = here.file.span(position, position + 1)
    if character == "\t":
        return Mistake(
            codes.TAB, span, "there is a tab here, and YAML allows only spaces", "replace the tab with spaces"
        )
    if indentation:
        message = f"this line is indented with a character that only looks like a space (U+{ord(character):04X})"
        return Mistake(codes.YAML_SYNTAX, span, message, "type the indentation again, with ordinary spaces")
    return None


def _within_quotes(said: str, opening: Span, here: Span) -> Mistake | None:
    if "escape" in said:
        message = "inside double quotes a backslash starts a special character, and this is not one"
        return Mistake(codes.YAML_SYNTAX, here, message, "use single quotes, which keep backslashes as they are")
    if "quoted scalar" in said:
        return Mistake(codes.YAML_SYNTAX, opening, "this quote is never closed", "add the closing quote")
    return None


def unnamed_fields(text: str) -> str | None:
    """The fix, if the text starts with a type such as `optional {id: integer}`."""
    if not (found := _FIELDS_AFTER_WORDS.match(text)):
        return None
    return (
        f"write '{found[1].strip()} Item', and define that under 'types', as 'Item: {{fields: {found[2] or '{...}'}}}'"
    )


def _fields_after_words(here: Span) -> Mistake | None:
    line_start = here.start - here.column + 1
    for key in re.finditer(r": +", here.line_text[: here.column]):
        if help := unnamed_fields(here.line_text[key.end() :]):
            span = here.file.span(line_start + key.end(), line_start + here.line_text.index("{", key.end()) + 1)
            return Mistake(codes.YAML_SYNTAX, span, "fields cannot follow these words, only the name of a type", help)
    return None


def _missing_quotes(said: str, here: Span) -> Mistake | None:
    before, after = here.line_text[: here.column - 1], here.line_text[here.column - 1 :]
    if re.match(r"[^'\"]*\{[{%#]", here.line_text):
        return unquoted_template(here)
    if "mapping values are not allowed" in said and re.fullmatch(r"model: +[\w-]+", before):
        return Mistake(codes.NEEDS_QUOTES, here, "a model's name has no space after its colon", "remove the space")
    if "mapping values are not allowed" in said and _KEYED_LINE.match(before):
        return Mistake(codes.NEEDS_QUOTES, here, "YAML reads a colon in unquoted text as the end of a key", _QUOTE_IT)
    if "cannot start any token" in said or "alias" in said or "anchor" in said or "tag" in said:
        return Mistake(codes.NEEDS_QUOTES, here, "unquoted text cannot start with this character", _QUOTE_IT)
    if "block scalar" in said and re.search(r"[|>]", before):
        message = "the text of a | or > block starts on the next line"
        return Mistake(codes.YAML_SYNTAX, here, message, "move the text to the line below, indented")
    if "flow" in said and after.startswith("["):
        help = "write a list type as 'list of string'; put any other text with brackets in quotes"
        return Mistake(codes.NEEDS_QUOTES, here, "between { } or [ ], unquoted text cannot hold a bracket", help)
    if "block" in said and re.search(r"['\"\]}]\s*$", before):
        return Mistake(
            codes.NEEDS_QUOTES, here, "the value ends at its closing quote or bracket, but more follows", _QUOTE_IT
        )
    return None


def _line_above(said: str, here: Span) -> Mistake | None:
    """YAML often stumbles one line after the line that is at fault."""
    lines = list(_CONTENT_LINE.finditer(here.file.text))
    index = next((i for i, line in enumerate(lines) if line.start() <= here.start < line.end()), 0)
    if index == 0 or "flow" in said or "simple key" in said:
        return None
    above, depth = lines[index - 1], len(lines[index]["indent"])
    span, offset = here.file.span(*above.span("text")), len(above["indent"]) - depth
    continues = "mapping values are not allowed" in said
    if continues and offset == 0 and not _KEYED_LINE.match(above["text"]):
        help = "write 'key: value', with a colon and a space; a comment starts with #"
        return Mistake(codes.YAML_SYNTAX, span, "this line stands among keys, but is not one", help)
    opens = index > 1 and lines[index - 2]["text"].rstrip().endswith(":")
    agreed = any(len(line["indent"]) == depth for line in lines[index + 1 : index + 2])
    if opens and offset == 0 and agreed and above["text"].startswith("- ") and _KEYED_LINE.match(above["text"]):
        help = "remove the dash, or indent the item's other keys to where its first key starts"
        return Mistake(codes.YAML_SYNTAX, span, "a dash starts a list, but keys follow it", help)
    return None


def _structure(said: str, opening: Span, here: Span) -> Mistake:
    if "flow" in said:
        at = opening if "flow node" not in said else here
        help = "close each [ and {, put commas between the items, and quote any text that holds : , [ ] { or }"
        return Mistake(codes.YAML_SYNTAX, at, "the brackets that start here are not closed properly", help)
    if "simple key" in said:
        help = "write 'key: value', with a plain colon and a space; if it continues the text above, indent it further"
        return Mistake(codes.YAML_SYNTAX, opening, "this line is neither a key nor part of the value above", help)
    if "mapping values are not allowed" in said:
        help = f"if this is a key, {_ALIGN_IT}, and check that the line above has ': '; if it is text, {_QUOTE_IT}"
        return Mistake(codes.INDENTATION, here, "this looks like a key, but it continues the text above", help)
    if "sequence entries are not allowed" in said:
        help = "start the list on the line below; if this is text, put it in quotes"
        return Mistake(codes.YAML_SYNTAX, here, "a list cannot start on the line of its key", help)
    return Mistake(codes.INDENTATION, here, "this line does not line up with the ones above", _ALIGN_IT)

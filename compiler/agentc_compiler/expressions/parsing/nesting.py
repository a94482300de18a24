"""Nests a template's tags into blocks."""

from collections.abc import Callable

from jinja2 import nodes

from agentc_compiler.diagnostics import Code, Mistake, Report
from agentc_compiler.diagnostics.wording import closest, suggestion, write_instead
from agentc_compiler.expressions import codes, limits
from agentc_compiler.expressions.parsing.blocks import Block, For, If, Include, Print, Set
from agentc_compiler.expressions.parsing.lexing import Tag, split
from agentc_compiler.expressions.parsing.source import Source
from agentc_compiler.expressions.parsing.tags import TagParser, parse_expression

_TAGS = ("if", "elif", "else", "endif", "for", "endfor", "set", "include", "raw", "endraw")
_SLIPS = {"elseif": "elif", "elsif": "elif", "foreach": "for", "each": "for", "assign": "set", "let": "set"}
_RESERVED = {"true", "false", "none", "True", "False", "None", "loop"}


class Budget:
    """What a template and the files that it includes have used. Past a limit, the whole template is abandoned."""

    def __init__(self, report: Report) -> None:
        self._report, self._errors_before = report, report.error_count
        self.tags = self.characters = self.output = 0

    @property
    def mistakes(self) -> int:
        return self._report.error_count - self._errors_before


def parse_template(source: Source, report: Report, budget: Budget, depth: int, keep_last_newline: bool) -> list[Block]:
    """Raises `Mistake` only past a limit."""
    budget.characters += len(source.text)
    if budget.characters > limits.CHARACTERS:
        message = f"with what it includes, the template is longer than {limits.CHARACTERS:,} characters"
        raise Mistake(codes.TEMPLATE_LIMIT, source.span(0, 1), message, "shorten it")
    nester = _BlockNester(source, report, depth)
    for piece in split(source, keep_last_newline):
        if isinstance(piece, str):
            nester.body.append(piece)
            continue
        budget.tags += 1
        if budget.tags > limits.TAGS:
            message = f"with what it includes, the template has more than {limits.TAGS:,} tags"
            raise nester.mistake(codes.TEMPLATE_LIMIT, piece, message, "shorten it")
        if budget.mistakes >= limits.MISTAKES:
            return []
        nester.add(piece)
    return nester.finish()


class _BlockNester:
    def __init__(self, source: Source, report: Report, depth: int) -> None:
        self._source, self._report, self._depth = source, report, depth
        self._top: list[Block] = []
        self._open: list[If | For] = []
        self._excused: set[str] = set()
        """Closing tags that an earlier mistake accounts for."""

    @property
    def body(self) -> list[Block]:
        if not self._open:
            return self._top
        block = self._open[-1]
        if block.otherwise is not None:
            return block.otherwise
        return block.arms[-1][1] if isinstance(block, If) else block.body

    def add(self, tag: Tag) -> None:
        words = [self._source.lexemes[index].text for index in tag.tokens]
        if not tag.is_block or not words:
            if value := self._attempt(lambda: parse_expression(self._source, tag)):
                self.body.append(Print(value))
            return
        keyword = self._keyword(words)
        if keyword != words[0]:
            tag = Tag(True, tag.tokens, tag.start, tag.mistake or self._unknown(tag, words, keyword))
        if keyword in ("if", "for", "include") and self._depth + len(self._open) >= limits.BLOCK_DEPTH:
            message = f"'if', 'for' and 'include' are nested more than {limits.BLOCK_DEPTH} deep here"
            raise self.mistake(codes.TEMPLATE_LIMIT, tag, message, "join conditions with 'and' or 'elif'")
        if keyword == "if":
            self._start(If(tag, [(self._condition(tag), [])]))
        elif keyword == "for":
            self._start(self._for(tag, words))
        elif keyword in ("elif", "else"):
            self._branch(tag, keyword)
        elif keyword in ("endif", "endfor"):
            self._end(tag, keyword)
        elif keyword == "set":
            self._set(tag, words)
        elif keyword == "include":
            self._attempt(lambda: self._include(tag))
        elif tag.mistake and words[0] not in self._excused:
            self._report.add(tag.mistake.diagnostic)
            self._excused.add(f"end{words[0]}")

    def finish(self) -> list[Block]:
        while self._open:
            self._abandon()
        return self._top

    def mistake(self, code: Code, tag: Tag, message: str, fix: str) -> Mistake:
        closer = self._source.lexemes[tag.tokens.stop]
        return Mistake(code, self._source.span(tag.start, closer.start + len(closer.text.rstrip())), message, fix)

    def _attempt(self, parse: Callable[[], nodes.Expr | None]) -> nodes.Expr | None:
        try:
            return parse()
        except Mistake as mistake:
            self._report.add(mistake.diagnostic)
            return None

    def _keyword(self, words: list[str]) -> str | None:
        """The tag that was meant."""
        if words[:2] == ["else", "if"]:
            return "elif"
        if words[0] in ("end", "/") and self._open:
            return _closer(self._open[-1])
        if words[0] in self._excused and words[0] not in ("endif", "endfor"):
            return None
        meant = _SLIPS.get(words[0]) or closest(words[0], _TAGS)
        return None if meant in ("raw", "endraw") else meant

    def _unknown(self, tag: Tag, words: list[str], meant: str | None) -> Mistake:
        span, word = self._source.token_span(tag.tokens.start), "else if" if words[0] == "else" else words[0]
        if word in ("raw", "endraw"):
            fix = "put the text between {% raw %} and {% endraw %}"
            return Mistake(codes.UNBALANCED_BLOCK, span, f"this '{word}' is not part of a raw block", fix)
        fix = write_instead(word, meant) if meant else suggestion(word, ("if", "for", "set", "include", "raw"))
        if not meant and words[1:2] in (["."], ["|"]):
            fix = "print a value with {{ ... }}"
        return Mistake(codes.TEMPLATE_SYNTAX, span, f"there is no tag '{word}'", fix)

    def _parser(self, tag: Tag) -> TagParser:
        parser = TagParser(self._source, tag)
        parser.stream.skip()
        return parser

    def _last_expression(self, parser: TagParser) -> nodes.Expr:
        expression = parser.expression()
        parser.take(":")
        parser.finish()
        return expression

    def _condition(self, tag: Tag) -> nodes.Expr | None:
        return self._attempt(lambda: self._last_expression(self._parser(tag)))

    def _after_name(self, tag: Tag, words: list[str], separator: str, fix: str) -> TagParser:
        """Reads `for NAME in` or `set NAME =`."""
        parser = self._parser(tag)
        if words[2:3] != [separator] or not words[1].isidentifier():
            raise self.mistake(codes.TEMPLATE_SYNTAX, tag, f"'{words[0]}' takes one name and then '{separator}'", fix)
        if words[1] in _RESERVED:
            span = self._source.token_span(tag.tokens[1])
            raise Mistake(codes.TEMPLATE_SYNTAX, span, f"'{words[1]}' already has a meaning", "choose another name")
        parser.stream.skip(2)
        return parser

    def _for(self, tag: Tag, words: list[str]) -> For:
        loop = For(tag, words[1 : words.index("in")] if "in" in words else words[1:2])
        fix = "write {% for item in LIST %}"
        if "," in loop.names:
            fix = "for a map, write {% for key in MAP | list %} and then MAP[key]; for a position, use loop.index"

        def parse() -> nodes.Expr:
            parser = self._after_name(tag, words, "in", fix)
            items = parser.expression(inline_if=False)
            loop.condition = parser.expression() if parser.take("if") else None
            parser.take(":")
            parser.finish()
            return items

        loop.items = self._attempt(parse)
        return loop

    def _set(self, tag: Tag, words: list[str]) -> None:
        fix = "write {% set name = VALUE %}"
        value = self._attempt(lambda: self._last_expression(self._after_name(tag, words, "=", fix)))
        if value is None:
            self._excused.add("endset")
        names = words[1 : words.index("=")] if "=" in words else words[1:2]
        self.body.extend(Set(name, value, tag) for name in names if name.isidentifier())

    def _include(self, tag: Tag) -> None:
        path = self._last_expression(self._parser(tag))
        if not (isinstance(path, nodes.Const) and isinstance(path.value, str)):
            fix = "write {% include \"_tone.md\" %}, inside an 'if' to choose between files"
            raise self.mistake(codes.TEMPLATE_SYNTAX, tag, "'include' takes a path in quotes", fix)
        self.body.append(Include(path, self._source.lexemes[tag.tokens.stop].text == "%}\n"))

    def _start(self, block: If | For) -> None:
        self.body.append(block)
        self._open.append(block)

    def _bare(self, tag: Tag) -> None:
        parser = self._parser(tag)
        parser.take(":")
        parser.finish()

    def _branch(self, tag: Tag, keyword: str) -> None:
        block = self._innermost(tag, keyword, "endif" if keyword == "elif" else None)
        if block is None:
            self._excused.add("endif")
        elif block.otherwise is not None:
            message = f"this '{keyword}' comes after the 'else'"
            self._report.add(self.mistake(codes.UNBALANCED_BLOCK, tag, message, "keep one 'else', last").diagnostic)
        elif keyword == "else":
            self._attempt(lambda: self._bare(tag))
            block.otherwise = []
        elif isinstance(block, If):
            if len(block.arms) >= limits.BRANCHES:
                message = f"this 'if' has more than {limits.BRANCHES} branches"
                raise self.mistake(codes.TEMPLATE_LIMIT, tag, message, "split it into several")
            block.arms.append((self._condition(tag), []))

    def _end(self, tag: Tag, keyword: str) -> None:
        if self._open and all(_closer(block) != keyword for block in self._open) and keyword not in self._excused:
            wanted = _closer(self._open.pop())
            self._excused.add(wanted)
            message = f"'{keyword}' cannot close the '{wanted.removeprefix('end')}' before it"
            self._report.add(self.mistake(codes.UNBALANCED_BLOCK, tag, message, f"write {{% {wanted} %}}").diagnostic)
        elif self._innermost(tag, keyword, keyword):
            self._attempt(lambda: self._bare(tag))
            self._open.pop()

    def _innermost(self, tag: Tag, keyword: str, closer: str | None) -> If | For | None:
        """The open block that a tag belongs to. Blocks inside that one were left unclosed."""
        if not any(closer in (None, _closer(block)) for block in self._open):
            opener = (closer or "if").removeprefix("end")
            if f"end{opener}" not in self._excused:
                message, fix = f"this '{keyword}' has no '{opener}'", f"remove it, or add {{% {opener} ... %}} above"
                self._report.add(self.mistake(codes.UNBALANCED_BLOCK, tag, message, fix).diagnostic)
            return None
        while closer not in (None, _closer(self._open[-1])):
            self._abandon()
        return self._open[-1]

    def _abandon(self) -> None:
        block = self._open.pop()
        closer = _closer(block)
        self._excused.add(closer)
        if block.tag.mistake is None:
            message = f"this '{closer.removeprefix('end')}' has no '{closer}'"
            fix = f"add {{% {closer} %}} where it should end"
            self._report.add(self.mistake(codes.UNBALANCED_BLOCK, block.tag, message, fix).diagnostic)


def _closer(block: If | For) -> str:
    return "endif" if isinstance(block, If) else "endfor"

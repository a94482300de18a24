"""Brings sqlglot's tree of a statement, which SQLite has accepted or refused already, into the common form."""

from collections.abc import Iterable
from typing import Any, ClassVar

from sqlglot import exp
from sqlglot.dialects.sqlite import SQLite
from sqlglot.errors import SqlglotError
from sqlglot.parsers.sqlite import SQLiteParser
from sqlglot.tokenizer_core import Token, TokenType

from agentc_runtime._sql import tree
from agentc_runtime._sql.model import Place, SqlType, Value
from agentc_runtime._sql.rules import INTEGER, NULL, NUMBER, STRING
from agentc_runtime._sql.sqlite.types import cast_type

_OPERATORS = {
    **{"EQ": "=", "NEQ": "<>", "LT": "<", "GT": ">", "LTE": "<=", "GTE": ">=", "NullSafeEQ": "is", "NullSafeNEQ": "is"},
    **{"Add": "+", "Sub": "-", "Neg": "-", "Mul": "*", "Div": "/", "Mod": "%", "DPipe": "||", "RegexpLike": "regexp"},
    **{"BitwiseAnd": "&", "BitwiseOr": "|", "BitwiseLeftShift": "<<", "BitwiseRightShift": ">>", "BitwiseNot": "~"},
    **{"JSONExtract": "->", "JSONExtractScalar": "->>", "Tuple": "(row)"},
    **{"CurrentDate": "current_date", "CurrentTime": "current_time", "CurrentTimestamp": "current_timestamp"},
}


class _Tokenizer(SQLite.Tokenizer):
    COMMANDS: ClassVar[set[TokenType]] = set()


class _Parser(SQLiteParser):
    """Leaves each function its own name and arguments, and a cast the name of its type."""

    FUNCTIONS: ClassVar[dict[str, Any]] = {}
    FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {"CAST": lambda self: self._cast()}
    NO_PAREN_FUNCTION_PARSERS: ClassVar[dict[str, Any]] = {"CASE": SQLiteParser.NO_PAREN_FUNCTION_PARSERS["CASE"]}

    def _cast(self) -> exp.Cast:
        operand, name, depth = self._parse_assignment(), "", 0
        while self._curr and (depth or self._curr.token_type != TokenType.R_PAREN):
            depth += (self._curr.token_type == TokenType.L_PAREN) - (self._curr.token_type == TokenType.R_PAREN)
            name += f" {self._curr.text}"
            self._advance()
        return exp.Cast(this=operand, to=exp.DataType(this=exp.DType.USERDEFINED, kind=name))

    def _warn_unsupported(self) -> None:
        raise SqlglotError


def tokenize(text: str) -> list[Token]:
    """Empty if a quote is left open."""
    try:
        return _Tokenizer(dialect="sqlite").tokenize(text)
    except SqlglotError:
        return []


def parse(text: str, tokens: list[Token], verb: Place) -> tree.Query | None:
    """None for the little that SQLite knows and sqlglot does not."""
    try:
        [node, *_] = _Parser(dialect="sqlite").parse(tokens, text)
        return _Converter(text, verb).query(node.expression if isinstance(node, exp.Create) else node)
    except (SqlglotError, ValueError):
        return None


class _Converter:
    def __init__(self, text: str, verb: Place) -> None:
        self._text, self._verb = text, verb

    def query(self, node: Any) -> tree.Query:
        if isinstance(node, exp.Subquery):
            return self.query(node.this)
        body, common, order = self._body(node), node.args.get("with_"), node.args.get("order")
        return tree.Query(
            body,
            [
                tree.CommonTable(each.alias, each.alias_column_names, self.query(each.this))
                for each in common.expressions
            ]
            if common
            else [],
            recursive=True,  # SQLite needs no keyword for it.
            order=self._all(order.expressions if order else ()),
            limits=self._all(node.args[key].expression for key in ("limit", "offset") if node.args.get(key)),
        )

    def _body(self, node: Any) -> tree.Select | tree.Values | tree.SetOperation | tree.Write:
        if isinstance(node, exp.SetOperation):
            return tree.SetOperation(node.key, self.query(node.this), self.query(node.expression))
        if isinstance(node, exp.Values):
            return tree.Values([self._row(row) for row in node.expressions], self._place(node))
        if isinstance(node, exp.Insert | exp.Update | exp.Delete):
            return self._write(node)
        if not isinstance(node, exp.Select):
            raise SqlglotError
        group = node.args.get("group")
        return tree.Select(
            self._targets(node),
            self._from(node),
            self._where(node),
            self._all(group.expressions if group else ()),
            clauses=self._all([node.args.get("having"), *(node.args.get("windows") or ())]),
        )

    def _write(self, node: Any) -> tree.Write:
        listed = node.this if isinstance(node.this, exp.Schema) else None
        table = self._table(listed.this if listed else node.this)
        changes = self._assignments(node.expressions)
        if isinstance(node, exp.Insert):
            rows = self.query(node.expression) if node.expression else None
            names = [*map(self._name, listed.expressions if listed else ())]
            changes.append(tree.Change(names, rows, inserts=True))
        if conflict := node.args.get("conflict"):
            conditions = self._all([*(conflict.args.get("conflict_keys") or ()), conflict.args.get("where")])
            changes += [*self._assignments(conflict.expressions), tree.Change([], None, conditions=conditions)]
        returning = self._targets(node.args["returning"]) if node.args.get("returning") else []
        return tree.Write(node.key, self._verb, table, changes, self._from(node), self._where(node), returning)

    def _assignments(self, nodes: Iterable[Any]) -> list[tree.Change]:
        changes = []
        for node in nodes:
            if not isinstance(node, exp.EQ):
                raise SqlglotError
            columns = node.this.expressions if isinstance(node.this, exp.Tuple) else [node.this.unnest()]
            changes.append(tree.assignment([*map(self._name, columns)], self._row(node.expression)))
        return changes

    def _row(self, node: Any) -> list[tree.Expression]:
        return self._all(node.expressions if isinstance(node, exp.Tuple) else [node])

    def _targets(self, node: Any) -> list[tree.Target]:
        targets = []
        for each in node.expressions:
            value = self._expression(each)
            name = each.alias or (None if isinstance(value, tree.Reference) else each.sql("sqlite", comments=False))
            targets.append(tree.Target(value, name, self._place(each.args.get("alias") or each)))
        return targets

    def _where(self, node: Any) -> tree.Expression | None:
        return self._expression(node.args["where"]) if node.args.get("where") else None

    def _from(self, node: Any) -> tree.Source | None:
        return self._joined(self._source(node.args["from_"].this), node) if node.args.get("from_") else None

    def _joined(self, source: tree.Source, node: Any) -> tree.Source:
        for join in node.args.get("joins") or ():
            on = self._expression(join.args["on"]) if join.args.get("on") else None
            using = [*map(self._name, join.args.get("using") or ())]
            kind = join.side.lower() or "inner"
            source = tree.Join(kind, source, self._source(join.this), on, using, join.method == "NATURAL")
        return source

    def _source(self, node: Any) -> tree.Source:
        alias = tree.Alias(node.alias or None)
        source: tree.Source
        if isinstance(node, exp.Table):
            is_call = isinstance(node.this, exp.Func)
            source = tree.FunctionSource([self._expression(node.this)], alias) if is_call else self._table(node)
        elif isinstance(node, exp.Subquery) and isinstance(node.this, exp.Table | exp.Subquery):
            source = self._source(node.this)
            source.alias = alias if alias.name else source.alias
        else:
            source = tree.QuerySource(self.query(node), alias)
        return self._joined(source, node)

    def _table(self, node: Any) -> tree.TableSource:
        return tree.TableSource(node.db or None, self._name(node.this), tree.Alias(node.alias or None))

    def _all(self, nodes: Iterable[Any]) -> list[tree.Expression]:
        return [self._expression(node) for node in nodes if node]

    def _expression(self, node: Any) -> tree.Expression:
        match node:
            case exp.Alias() | exp.Paren() | exp.Where() | exp.Having() | exp.Ordered() | exp.Collate() | exp.Escape():
                return self._expression(node.this)
            case exp.Column() | exp.Star():
                return self._reference(node)
            case exp.Literal():
                is_whole = node.this.isdecimal() and len(node.this) < 19
                type_ = STRING if node.is_string else INTEGER if is_whole else NUMBER
                return tree.Constant(Value(type_, False, node.this))
            case exp.Null() | exp.Placeholder():
                return tree.Constant(NULL)
            case exp.Boolean() | exp.HexString():
                is_blob = isinstance(node, exp.HexString) and self._text[self._place(node).start] != "0"
                return tree.Constant(Value(SqlType("bytes") if is_blob else INTEGER, nullable=False))
            case exp.Cast():
                return tree.Cast(self._expression(node.this), cast_type(str(node.args["to"].args.get("kind"))))
            case exp.Exists():
                return tree.Subquery(self.query(node.this), "exists")
            case exp.Query() | exp.Values():
                return tree.Subquery(self.query(node), "value")
            case exp.Distinct() if len(node.expressions) == 1:
                return self._expression(node.expressions[0])
            case exp.Order() if node.this:
                return self._expression(node.this)
        return self._call(node)

    def _call(self, node: Any) -> tree.Call:
        match node:
            case exp.Anonymous():
                name, arguments = node.name.lower(), self._all(node.expressions)
                if name in ("iif", "if") and len(arguments) in (2, 3):
                    return tree.Call("case", [*arguments[1:], tree.Constant(NULL)][:2], arguments[:1])
                return tree.Call(name, arguments, place=self._place(node))
            case exp.Window() | exp.Filter() if not isinstance(node.this, exp.Identifier):
                call = self._call(node.this)
                call.clauses += self._all(each for each in node.iter_expressions() if each is not node.this)
                call.is_window |= isinstance(node, exp.Window)
                call.may_see_no_rows |= isinstance(node, exp.Filter) or any(map(node.args.get, ("spec", "alias")))
                return call
            case exp.Case():
                branches, default = node.args["ifs"], self._all([node.args.get("default")]) or [tree.Constant(NULL)]
                tests = self._all(each.this for each in branches)
                tests = [tree.Call("is", [self._expression(node.this), *tests])] if node.this else tests
                return tree.Call("case", [*self._all(each.args["true"] for each in branches), *default], tests)
            case exp.Not(this=exp.Is(expression=exp.Null())):
                return tree.Call("is not null", self._all([node.this.this]))
            case exp.In() if node.args.get("field"):  # The name of a table.
                return tree.Call("in", [self._expression(node.this), tree.Constant(NULL)])
            case exp.And() | exp.Or():
                return tree.Call(node.key, self._all(node.flatten(unnest=False)))
        operands = self._all(node.iter_expressions())
        is_negative = isinstance(node, exp.Between | exp.In) and node.args.get("negate")
        call = tree.Call(_OPERATORS.get(type(node).__name__, node.key), operands)
        return tree.Call("not", [call]) if is_negative else call

    def _reference(self, node: Any) -> tree.Expression:
        parts = node.parts if isinstance(node, exp.Column) else []
        names = [self._name(part) for part in parts if not isinstance(part, exp.Star)]
        if node.is_star:
            return tree.Reference(names, self._place(node), star=True)
        if (written := self._text[names[0].place.start : names[0].place.end])[:1] == "$" and written[1:].isdecimal():
            return tree.Parameter(int(written[1:]), names[0].place)
        return tree.Reference(names, names[-1].place)

    def _name(self, node: Any) -> tree.Name:
        place = self._place(node)
        return tree.Name(node.name, place, self._text[place.start] == '"')

    def _place(self, node: Any) -> Place:
        metas = [node.meta] if "start" in node.meta else [each.meta for each in node.walk() if "start" in each.meta]
        if not metas:
            return self._verb
        return Place(min(meta["start"] for meta in metas), max(meta["end"] for meta in metas) + 1)

"""Finds the columns that expressions name, and their types."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from agentc_runtime._sql import tree
from agentc_runtime._sql.model import CheckedQuery, Mention, ParameterUse, Place, Problem, ProblemKind, SqlType, Value
from agentc_runtime._sql.problems import closest, suggestion
from agentc_runtime._sql.rules import COMPARISONS, NEVER_NULL, NULL, STRING, UNKNOWN, Rules
from agentc_runtime._sql.scope import Relation, Rows, Scope, Slot

_COUNTS = ("count", "total", "regr_count", "json_group_array", "json_group_object")
"""Aggregates that have a value even over no rows."""


class ExpressionResolver(ABC):
    def __init__(self, rules: Rules, parameters: Mapping[int, Value] | None = None) -> None:
        self.rules = rules
        self.checked = CheckedQuery()
        self._parameters = parameters or {}

    @abstractmethod
    def rows(self, query: tree.Query, scope: Scope) -> Rows: ...

    def report(self, kind: ProblemKind, place: Place, message: str, help: str) -> None:
        if (problem := Problem(kind, place, message, help)) not in self.checked.problems:
            self.checked.problems.append(problem)

    def value(self, expression: tree.Expression, scope: Scope) -> Value:
        match expression:
            case tree.Constant(value):
                return value
            case tree.Parameter(number):
                return self._parameters.get(number, NULL)
            case tree.Reference():
                return self._reference(expression, scope)
            case tree.Cast(operand, type_):
                return Value(type_, self.value(operand, scope).nullable)
            case tree.Subquery():
                return self._subquery(expression, scope)
            case tree.Call():
                return self._call(expression, scope)

    def arguments(self, call: tree.Call, scope: Scope) -> list[Value]:
        if call.place:
            self.checked.functions.setdefault(call.name, call.place)
        for clause in call.clauses:
            self.value(clause, scope)
        return [self.value(argument, scope) for argument in call.arguments]

    def meet(self, given: tree.Expression, type_: SqlType, meets: str, *, needs_value: bool = False) -> None:
        """Notes that an expression is compared with, or stored as, a value of this type."""
        if isinstance(given, tree.Parameter):
            self.checked.parameters.append(ParameterUse(given.number, type_, meets, needs_value))
        elif isinstance(given, tree.Constant) and given.place and type_.values:
            text = given.value.constant
            if text is not None and text not in type_.values:
                self.report("refused", given.place, f"{meets} cannot be '{text}'", suggestion(text, type_.values, ""))

    def slots_named(self, name: str, slots: Sequence[Slot]) -> list[Slot]:
        folded = self.rules.fold(name)
        found = [slot for slot in slots if self.rules.fold(slot.column.name) == folded]
        return [slot for slot in found if not slot.column.hidden] or found

    def relation(self, parts: Sequence[tree.Name], scope: Scope) -> Relation | None:
        """By its name, which may follow that of its schema."""
        name, fold = parts[-1], self.rules.fold
        known = [relation for level in scope.levels() for relation in level.names.relations]
        for relation in known:
            in_schema = len(parts) < 2 or not relation.table or fold(relation.table.schema) == fold(parts[-2].text)
            if fold(relation.name) == fold(name.text) and in_schema:
                return relation
        help = suggestion(name.text, (relation.name for relation in known), "add it to FROM")
        if renamed := next((each for each in known if each.table and fold(each.table.name) == fold(name.text)), None):
            help = f"write '{renamed.name}', which is what the query calls it"
        elif self.rules.find(name.text):
            help = "add it to FROM, with JOIN"
        self.report("unknown-table", name.place, f"there is no table '{name.text}' in this part of the query", help)
        return None

    def slot(self, reference: tree.Reference, scope: Scope) -> Slot | None:
        """Reports nothing about a name that is not known."""
        if reference.star:
            return None
        *qualifiers, name = reference.parts
        if qualifiers:
            relation = self.relation(qualifiers, scope)
            return self._only(name, self.slots_named(name.text, relation.slots if relation else ()))
        for level in scope.levels():
            if (found := self.slots_named(name.text, level.names.slots)) or level.names.is_open:
                return self._only(name, found)
        return None

    def has_aggregate(self, expression: tree.Expression) -> bool:
        if isinstance(expression, tree.Cast):
            return self.has_aggregate(expression.operand)
        if not isinstance(expression, tree.Call):
            return False
        is_own = self.rules.is_aggregate(expression) and not expression.is_window
        return is_own or any(map(self.has_aggregate, [*expression.arguments, *expression.clauses]))

    def never_null(self, condition: tree.Expression | None, scope: Scope) -> Iterator[Slot]:
        """The columns that have a value wherever the condition holds."""
        if not isinstance(condition, tree.Call):
            return
        if condition.name == "and":
            for part in condition.arguments:
                yield from self.never_null(part, scope)
        elif condition.name in COMPARISONS - {"in", "between"} or condition.name == "is not null":
            references = (each for each in condition.arguments if isinstance(each, tree.Reference))
            yield from filter(None, (self.slot(each, scope) for each in references))

    def _only(self, name: tree.Name, found: Sequence[Slot]) -> Slot | None:
        if len(found) > 1:
            owners = [*dict.fromkeys(slot.owner for slot in found)]
            message, help = f"several columns here are called '{name.text}'", "give each its own name, with AS"
            if len(owners) > 1:
                message = f"both '{owners[0]}' and '{owners[1]}' have a column '{name.text}'"
                help = f"say which, as in {owners[0]}.{name.text} or {owners[1]}.{name.text}"
            self.report("ambiguous-column", name.place, message, help)
        return found[0] if found else None

    def _reference(self, reference: tree.Reference, scope: Scope) -> Value:
        if reference.star:
            if reference.parts:
                self.relation(reference.parts, scope)
            return Value(UNKNOWN)
        *qualifiers, name = reference.parts
        if slot := self.slot(reference, scope):
            if slot.origin:
                self.checked.mentions.append(Mention(name.place, slot.origin))
            return Value(slot.column.type, slot.column.nullable)
        if not qualifiers:
            return self._bare_name(name, scope)
        if (relation := self.relation(qualifiers, scope)) and not relation.is_open:
            self.no_column(name, relation)
        return Value(UNKNOWN)

    def no_column(self, name: tree.Name, relation: Relation) -> None:
        owner = relation.table.name if relation.table else relation.name
        help = suggestion(name.text, _listed(relation.slots), "remove it")
        self.report("unknown-column", name.place, f"'{owner}' has no column '{name.text}'", help)

    def _bare_name(self, name: tree.Name, scope: Scope) -> Value:
        levels, is_sqlite = list(scope.levels()), self.rules.dialect == "sqlite"
        is_alias = any(self.rules.fold(name.text) in level.aliases for level in levels)
        is_row = any(name.text == relation.name for level in levels for relation in level.names.relations)
        if any(level.names.is_open for level in levels) or (is_alias if is_sqlite else is_row):
            return Value(UNKNOWN)
        known = [each for level in levels for each in _listed(level.names.slots)]
        help = suggestion(name.text, known, "add its table to FROM, or put text in single quotes")
        if name.in_double_quotes and not closest(name.text, known):
            help = f"for text, use single quotes: '{name.text}'"
        elif is_alias and name.text not in known and not closest(name.text, known):
            help = "a name from AS cannot be used here, so repeat its expression"
        if name.in_double_quotes and is_sqlite:
            self.report("doubtful", name.place, f"there is no column '{name.text}', so SQLite takes it as text", help)
            return Value(STRING, nullable=False)
        self.report("unknown-column", name.place, f"there is no column '{name.text}'", help)
        return Value(UNKNOWN)

    def _subquery(self, subquery: tree.Subquery, scope: Scope) -> Value:
        columns = self.rows(subquery.query, scope).columns
        type_ = columns[0].type if len(columns) == 1 else UNKNOWN
        if subquery.gives == "value":
            return Value(type_, len(columns) != 1 or columns[0].nullable or not self._gives_a_row(subquery.query))
        return Value(self.rules.truth if subquery.gives == "exists" else SqlType("array", item=type_), nullable=False)

    def _gives_a_row(self, query: tree.Query) -> bool:
        body = query.body
        if not isinstance(body, tree.Select) or body.groups or body.clauses or query.limits:
            return False
        return any(self.has_aggregate(target.value) for target in body.targets)

    def _call(self, call: tree.Call, scope: Scope) -> Value:
        values = self.arguments(call, scope)
        any_null = any(value.nullable for value in values)
        if call.name in COMPARISONS or call.name in ("is", "any"):
            self._compare(call, values)
        if call.name in NEVER_NULL:
            return Value(self.rules.truth, nullable=False)
        if call.name in COMPARISONS or call.name in ("and", "or", "not", "any"):
            return Value(self.rules.truth, any_null or call.name == "any")
        if call.name in ("case", "coalesce", "ifnull"):
            nullable = any_null if call.name == "case" else all(value.nullable for value in values)
            common = self.rules.common([value.type for value in values])
            if call.name != "case" and self.rules.dialect == "postgres":
                self._compare(call, values)
            return Value(common, nullable)
        result = self.rules.result(call, values)
        if self.rules.is_aggregate(call) and call.name not in _COUNTS:
            sees_rows = (scope.is_grouped or call.is_window) and not call.may_see_no_rows
            return replace(result, nullable=result.nullable or not sees_rows)
        return result

    def _compare(self, call: tree.Call, values: Sequence[Value]) -> None:
        for other in range(1, len(values)):
            for given, known in (other, 0), (0, other):
                type_, operand = values[known].type, call.arguments[known]
                if isinstance(operand, tree.Parameter | tree.Constant):
                    continue
                if call.name == "any":
                    type_ = SqlType("array", item=type_) if given else type_.item or UNKNOWN
                elif call.name == "like":
                    type_ = STRING if self.rules.dialect == "postgres" else UNKNOWN
                is_column = isinstance(operand, tree.Reference) and operand.parts
                name = operand.parts[-1].text if isinstance(operand, tree.Reference) and is_column else None
                self.meet(call.arguments[given], type_, f"the column '{name}'" if name else "the other value")


def _listed(slots: Sequence[Slot]) -> list[str]:
    return [slot.column.name for slot in slots if not slot.column.hidden]

"""Walks a whole statement, and works out the columns of its result."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from agentc_runtime._sql import tree
from agentc_runtime._sql.grouping import refuse_aggregate_in_where, refuse_ungrouped
from agentc_runtime._sql.model import CheckedQuery, Column, Mention, Place, Problem
from agentc_runtime._sql.problems import every_row
from agentc_runtime._sql.rules import INTEGER, STRING, UNKNOWN
from agentc_runtime._sql.scope import Names, Relation, Rows, Scope, Slot
from agentc_runtime._sql.sources import SourceResolver, renamed

_MOST_PASSES = 4
_MOST_QUERIES = 20_000
"""Recursive queries inside each other multiply the passes."""


class Resolver(SourceResolver):
    _queries = 0

    def check(self, query: tree.Query) -> CheckedQuery:
        """Raises `RecursionError` for a query that is nested too deeply."""
        rows = self.rows(query, Scope())
        if not isinstance(query.body, tree.Write) or query.body.returning:
            self.checked.columns, self.checked.columns_known = [*map(_settled, rows.columns)], not rows.is_open
        return self.checked

    def rows(self, query: tree.Query, scope: Scope) -> Rows:
        self._queries += 1
        if self._queries > _MOST_QUERIES:
            raise RecursionError
        scope = self._with(query, scope)
        match body := query.body:
            case tree.Select():
                rows, inner = self._select(body, scope, query.order)
            case tree.Write():
                rows, inner = self._write(body, scope), scope
            case _:
                rows = self._values(body, scope) if isinstance(body, tree.Values) else self._set_operation(body, scope)
                inner = scope.inner(Names(slots=tuple(Slot(each, "") for each in rows.columns), is_open=rows.is_open))
        for term in query.order:
            self._term(term, inner, rows)
        for limit in query.limits:
            self.value(limit, scope)
            self.meet(limit, INTEGER, "a number of rows")
        return rows

    def _with(self, query: tree.Query, scope: Scope) -> Scope:
        if not query.common_tables:
            return scope
        scope = replace(scope, common_tables=dict(scope.common_tables))
        known, fold = scope.common_tables, self.rules.fold
        if query.recursive:  # Each may then name any of them.
            known |= {fold(each.name): Rows((), is_open=True) for each in query.common_tables}
        for each in query.common_tables:
            body = each.query.body
            repeats = query.recursive and isinstance(body, tree.SetOperation)
            if repeats and isinstance(body, tree.SetOperation):
                start = replace(each.query, body=body.left.body, order=[], limits=[])
                known[fold(each.name)] = self._named(body.left if body.left.common_tables else start, each, scope)
            for _ in range(_MOST_PASSES):  # A null or a wider type may take several rounds to reach a column.
                before, known[fold(each.name)] = known.get(fold(each.name)), self._named(each.query, each, scope)
                if not repeats or before == known[fold(each.name)]:
                    break
            else:
                rows = known[fold(each.name)]
                known[fold(each.name)] = replace(rows, columns=[replace(c, nullable=True) for c in rows.columns])
            rows = known[fold(each.name)]
            known[fold(each.name)] = replace(rows, columns=[*rows.columns, *each.added])
        return scope

    def _named(self, query: tree.Query, table: tree.CommonTable, scope: Scope) -> Rows:
        rows = renamed(self.rows(query, scope), table.columns)
        return replace(rows, columns=[*map(_settled, rows.columns)]) if self.rules.dialect == "postgres" else rows

    def _select(self, select: tree.Select, outer: Scope, order: Sequence[tree.Expression]) -> tuple[Rows, Scope]:
        aliases = frozenset(self.rules.fold(target.name) for target in select.targets if target.name)
        scope = replace(outer.inner(self.names(select.source, outer, Names())), aliases=aliases)
        scope = self._filtered(select.where, scope)
        # Inside another query, an aggregate may belong to that one.
        if select.where and self.rules.dialect == "postgres" and not outer.outer:
            refuse_aggregate_in_where(self, select.where)
        computed = [*(target.value for target in select.targets), *select.clauses, *order]
        is_one_row = not select.groups and any(map(self.has_aggregate, computed))
        if is_one_row or select.has_grouping_sets:  # A column may then be null, as in a row of totals.
            scope = replace(scope, names=scope.names.nullable())
        elif select.groups:
            scope = replace(scope, is_grouped=True)
        if (is_one_row or select.groups) and self.rules.dialect == "postgres":
            refuse_ungrouped(self, select, order, scope)
        rows = self._targets(select.targets, scope)
        for term in select.groups:
            self._term(term, scope, rows)
        for clause in select.clauses:
            self.value(clause, scope)
        return rows, scope

    def _filtered(self, condition: tree.Expression | None, scope: Scope) -> Scope:
        if condition is None:
            return scope
        self.value(condition, scope)
        filled = {slot.identity for slot in self.never_null(condition, scope)}
        names = scope.names.changed(lambda slot: slot.with_nullable(False) if slot.identity in filled else slot)
        return replace(scope, names=names)

    def _term(self, term: tree.Expression, scope: Scope, rows: Rows) -> None:
        """Of ORDER BY or GROUP BY, which may name a column of the result."""
        if isinstance(term, tree.Parameter):
            message = "a value cannot choose the column to sort or group by"
            self.report("parameter-as-name", term.place, message, "write the column's name")
        if isinstance(term, tree.Reference) and len(term.parts) == 1 and not term.star:
            name = self.rules.fold(term.parts[0].text)
            is_result = rows.is_open or any(self.rules.fold(column.name) == name for column in rows.columns)
            if is_result and len(self.slots_named(name, scope.names.slots)) != 1:
                return
        self.value(term, scope)

    def _targets(self, targets: Sequence[tree.Target], scope: Scope) -> Rows:
        columns: list[Column] = []
        is_open = False
        for target in targets:
            expression = target.value
            if isinstance(expression, tree.Reference) and expression.star:
                owner = self.relation(expression.parts, scope) if expression.parts else scope.names
                is_open |= owner is None or owner.is_open
                shown = (slot.column for slot in (owner.slots if owner else ()) if not slot.column.hidden)
                columns += (replace(column, place=target.place) for column in shown)
                continue
            is_open |= isinstance(expression, tree.Call) and expression.name == ".*"
            value, name = self.value(expression, scope), target.name
            if name is None and isinstance(expression, tree.Reference):
                slot = self.slot(expression, scope)
                name = slot.column.name if slot else expression.parts[-1].text
            columns.append(Column(name or "?column?", value.type, value.nullable, target.place))
        return Rows(columns, is_open)

    def _values(self, values: tree.Values, scope: Scope) -> Rows:
        rows = [[self.value(cell, scope) for cell in row] for row in values.rows]
        if len({*map(len, rows)}) > 1:
            self.report("refused", values.place, "the rows of VALUES differ in length", "give each as many values")
        return Rows(
            [
                Column(
                    f"column{number}",
                    self.rules.common([cell.type for cell in cells]),
                    any(cell.nullable for cell in cells),
                    values.place,
                )
                for number, cells in enumerate(zip(*rows, strict=False), 1)
            ]
        )

    def _set_operation(self, operation: tree.SetOperation, scope: Scope) -> Rows:
        left, right = self.rows(operation.left, scope), self.rows(operation.right, scope)
        if left.is_open or right.is_open:
            return Rows([replace(each, type=UNKNOWN, nullable=True) for each in left.columns], left.is_open)
        if len(left.columns) != len(right.columns):
            counts = f"{len(left.columns)} and {len(right.columns)}"
            message = f"the two sides of {operation.operator.upper()} have {counts} columns"
            self.report("refused", _first_place(right), message, "give both the same columns, in the same order")
            return left
        columns = []
        for one, other in zip(left.columns, right.columns, strict=True):
            nullable = {"except": one.nullable, "intersect": one.nullable and other.nullable}
            columns.append(
                replace(
                    one,
                    type=self.rules.common([one.type, other.type]),
                    nullable=nullable.get(operation.operator, one.nullable or other.nullable),
                )
            )
        return Rows(columns)

    def _write(self, write: tree.Write, outer: Scope) -> Rows:
        self.checked.writes = self.checked.writes or write.place
        if write.verb in ("update", "delete") and write.where is None:
            self.checked.problems.append(every_row(write.verb, write.place))
        table = self.table(write.table, outer)
        own, joined = Names.of(table), self.names(write.source, outer, Names())
        scope = outer.inner(own + joined)
        if write.where:
            self.value(write.where, scope)
        upsert = outer.inner(own + Names((replace(table, name="excluded", table=None),)))
        for change in write.changes:
            seen = upsert if write.verb == "insert" else scope
            self._change(change, table, outer.inner(joined) if change.inserts else seen, write.place)
            for condition in change.conditions:
                self.value(condition, seen)
        versions = Names(tuple(replace(table, name=name, table=None) for name in ("old", "new"))).nullable()
        others = joined.nullable() if write.verb == "merge" else joined if self.rules.dialect == "postgres" else Names()
        return self._targets(write.returning, outer.inner(own + others + versions))

    def _change(self, change: tree.Change, table: Relation, scope: Scope, place: Place) -> None:
        named = [self._stored_column(name, table) for name in change.columns]
        listed = [slot.column for slot in table.slots if not slot.column.hidden]
        columns: Sequence[Column | None] = named if change.columns else listed
        if change.rows is None:
            return
        rows = self.rows(change.rows, scope)
        for cells in _cells(change.rows):
            for cell, column in zip(cells, columns, strict=False):
                if column:
                    needs_value = not column.nullable and not (column.has_default and self.rules.dialect == "sqlite")
                    self.meet(cell, column.type, f"the column '{column.name}'", needs_value=needs_value)
        if rows.is_open or table.is_open or None in named:
            return
        if len(rows.columns) > len(columns) or (change.columns and len(rows.columns) < len(columns)):
            message = f"the columns and the values differ in number: {len(columns)} and {len(rows.columns)}"
            self.report("refused", _first_place(rows), message, "give one value for each column")
        elif change.inserts and change.columns and table.table and not table.table.is_view:
            for column in listed:
                if not (column.nullable or column.has_default or column in named):
                    message = f"this gives no value for '{column.name}', which cannot be null and has no default"
                    self.report("doubtful", place, message, "add that column, unless a trigger fills it in")

    def _stored_column(self, name: tree.Name, table: Relation) -> Column | None:
        if found := self.slots_named(name.text, table.slots):
            self.checked.mentions.append(Mention(name.place, found[0].column))
            return found[0].column
        if not table.is_open:
            self.no_column(name, table)
        return None


def duplicate_columns(columns: Sequence[Column]) -> Iterator[Problem]:
    seen: set[str] = set()
    for column in columns:
        if column.name in seen:
            message = f"the result has two columns called '{column.name}'"
            help = "give one of them another name with AS, or leave it out"
            yield Problem("duplicate-column", column.place or Place(0, 1), message, help)
        seen.add(column.name)


def _cells(query: tree.Query) -> list[list[tree.Expression]]:
    if isinstance(query.body, tree.Values):
        return query.body.rows
    cells = [target.value for target in query.body.targets] if isinstance(query.body, tree.Select) else []
    return [] if any(isinstance(cell, tree.Reference) and cell.star for cell in cells) else [cells]


def _first_place(rows: Rows) -> Place:
    return next((column.place for column in rows.columns if column.place), Place(0, 1))


def _settled(column: Column) -> Column:
    return replace(column, type=STRING) if column.type.kind == "untyped" else column

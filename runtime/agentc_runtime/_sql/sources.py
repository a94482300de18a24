"""Finds the tables that a FROM names, and what its joins make of their columns."""

from collections.abc import Sequence
from dataclasses import replace

from agentc_runtime._sql import tree
from agentc_runtime._sql.expressions import ExpressionResolver
from agentc_runtime._sql.model import Column, Mention, Place, Table
from agentc_runtime._sql.problems import suggestion
from agentc_runtime._sql.rules import INTEGER
from agentc_runtime._sql.scope import Names, Relation, Rows, Scope, Slot


class SourceResolver(ExpressionResolver):
    def names(self, source: tree.Source | None, scope: Scope, before: Names) -> Names:
        """`before` is what stands to its left, which a function or a LATERAL query can see."""
        match source:
            case None:
                return Names()
            case tree.Join():
                return self._join(source, scope, before)
            case tree.QuerySource(query, alias, lateral):
                return Names.of(_relation(self.rows(query, scope.inner(before) if lateral else scope), alias, ""))
            case tree.FunctionSource():
                return Names.of(self._function(source, scope.inner(before)))
            case tree.TableSource(schema, name, alias):
                if not schema and (rows := scope.common_tables.get(self.rules.fold(name.text))):
                    return Names.of(_relation(rows, alias, name.text))
                return Names.of(self.table(source, scope))

    def table(self, source: tree.TableSource, scope: Scope) -> Relation:
        name = source.name
        if table := self.rules.find(name.text, source.schema):
            self.checked.tables.setdefault(table, name.place)
            self.checked.mentions.append(Mention(name.place, table))
            return _relation(Rows(table.columns, table.is_open), source.alias, name.text, table)
        help = suggestion(
            name.text, [*(each.name for each in self.rules.tables), *scope.common_tables], "add it to the schema"
        )
        if elsewhere := next((each for each in self.rules.tables if each.name == name.text), None):
            help = f"write {elsewhere.schema}.{elsewhere.name}"
        written = f"{source.schema}.{name.text}" if source.schema else name.text
        self.report("unknown-table", name.place, f"there is no table '{written}'", help)
        return _relation(Rows((), is_open=True), source.alias, name.text)

    def _function(self, source: tree.FunctionSource, scope: Scope) -> Relation:
        columns, is_open, name = [*source.columns], False, ""
        for call in source.calls:
            if not isinstance(call, tree.Call):
                value = self.value(call, scope)
                columns.append(Column(source.alias.name or "", value.type, value.nullable))
                continue
            found, name = self.rules.rows_of(call, self.arguments(call, scope)), name or call.name
            if not source.columns:
                is_open |= found is None
                columns += (replace(each, name=each.name or source.alias.name or call.name) for each in found or ())
        if len(source.calls) > 1:  # The shorter ones are filled up with nulls.
            columns = [replace(each, nullable=True) for each in columns]
        if source.ordinality and not is_open:
            columns.append(Column("ordinality", INTEGER, nullable=False))
        return _relation(Rows(columns, is_open), source.alias, name)

    def _join(self, join: tree.Join, scope: Scope, before: Names) -> Names:
        left = self.names(join.left, scope, before)
        right = self.names(join.right, scope, before + left)
        if join.on:
            self.value(join.on, scope.inner(left + right))
        pairs = self._shared(join, left, right)
        both = (left.nullable() if join.kind in ("right", "full") else left) + (
            right.nullable() if join.kind in ("left", "full") else right
        )
        merged = {first.identity: self._merged(join.kind, first, second) for first, second in pairs}
        dropped = {second.identity for _, second in pairs}
        kept = [slot for slot in both.slots if slot.identity not in dropped]
        if self.rules.dialect == "sqlite":
            slots = [merged.get(slot.identity, slot) for slot in kept]
        else:
            slots = [*merged.values(), *(slot for slot in kept if slot.identity not in merged)]
        if join.alias.name:
            columns = [slot.column for slot in slots if not slot.column.hidden]
            return Names.of(_relation(Rows(columns, both.is_open), join.alias, ""))
        extra = (Relation(join.using_alias, tuple(merged.values())),) if join.using_alias else ()
        return Names(both.relations + extra, tuple(slots), both.is_open)

    def _shared(self, join: tree.Join, left: Names, right: Names) -> list[tuple[Slot, Slot]]:
        natural = [tree.Name(slot.column.name, Place(0, 0)) for slot in left.slots if not slot.column.hidden]
        pairs = []
        for name in natural if join.natural else join.using:
            first, second = self.slots_named(name.text, left.slots), self.slots_named(name.text, right.slots)
            if first and second:
                pairs.append((first[0], second[0]))
            elif not join.natural and not (side := right if first else left).is_open:
                self.no_column(name, replace(side.relations[-1], slots=side.slots))
        return pairs

    def _merged(self, kind: str, first: Slot, second: Slot) -> Slot:
        one, other = first.column, second.column
        nullable = {"inner": False, "left": one.nullable, "right": other.nullable}
        column = replace(
            one,
            type=self.rules.common([one.type, other.type]),
            nullable=nullable.get(kind, one.nullable or other.nullable),
        )
        return Slot(column, first.owner, first.origin)


def renamed(rows: Rows, names: Sequence[str]) -> Rows:
    """With these names for its first columns."""
    columns = [replace(column, name=name) for column, name in zip(rows.columns, names, strict=False)]
    return Rows([*columns, *rows.columns[len(columns) :]], rows.is_open)


def _relation(rows: Rows, alias: tree.Alias, name: str, table: Table | None = None) -> Relation:
    owner, columns = alias.name or name, renamed(rows, alias.columns).columns
    slots = (Slot(new, owner, old if table else None) for new, old in zip(columns, rows.columns, strict=True))
    return Relation(owner, tuple(slots), rows.is_open, table)

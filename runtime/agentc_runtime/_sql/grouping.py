"""PostgreSQL's rule that a query which sums rows up can show only what it groups them by.

Where the rule cannot be told from the text, as inside a function that is not known, the database has the last word.
"""

from collections.abc import Iterable, Iterator, Sequence

from agentc_runtime._sql import tree
from agentc_runtime._sql.expressions import ExpressionResolver
from agentc_runtime._sql.scope import Names, Scope, Slot


def refuse_ungrouped(
    resolver: ExpressionResolver, select: tree.Select, order: Sequence[tree.Expression], scope: Scope
) -> None:
    terms = [each for term in select.groups for each in _meanings(term, select.targets)]
    fixed: list[Slot] = []
    for reference in _references(resolver, terms, everywhere=True):
        slots = _slots(resolver, reference, scope)
        if not slots and not (len(reference.parts) == 1 and reference.parts[0].text in scope.aliases):
            return  # A whole row, or a name that is not known.
        fixed += (each for slot in slots for each in _behind(slot, scope.names))
    keyed = {slot.owner for slot in fixed if slot.column.is_key}
    sorted_by = (term for term in order if len(_meanings(term, select.targets)) == 1)
    for reference in _references(resolver, [*(each.value for each in select.targets), *select.clauses, *sorted_by]):
        for slot in _slots(resolver, reference, scope):
            behind = _behind(slot, scope.names)
            if behind and not any(each in fixed or each.owner in keyed for each in behind):
                _report(resolver, reference, slot, scope, has_groups=bool(select.groups))
                break


def refuse_aggregate_in_where(resolver: ExpressionResolver, condition: tree.Expression) -> None:
    if isinstance(condition, tree.Cast):
        refuse_aggregate_in_where(resolver, condition.operand)
    elif isinstance(condition, tree.Call):
        if condition.place and resolver.rules.is_aggregate(condition) and not condition.is_window:
            message = f"WHERE looks at one row at a time, so it cannot use {condition.name}"
            resolver.report("refused", condition.place, message, "move this condition to HAVING, after GROUP BY")
        for each in (*condition.arguments, *condition.clauses):
            refuse_aggregate_in_where(resolver, each)


def _report(
    resolver: ExpressionResolver, reference: tree.Reference, slot: Slot, scope: Scope, *, has_groups: bool
) -> None:
    name = slot.column.name
    if not has_groups:
        message = f"'{name}' has a value for each row, but the query sums its rows up into one"
        resolver.report("refused", reference.place, message, f"add GROUP BY {name}")
        return
    # A schema file may leave out the primary key that allows this.
    table = next((each.table for each in scope.names.relations if each.name == slot.owner), None)
    may_have_key = table and not table.is_view and not any(column.is_key for column in table.columns)
    message = f"'{name}' may differ between the rows of one group"
    help = f"add {name} to GROUP BY, or sum it up, as in max({name})"
    resolver.report("doubtful" if may_have_key else "refused", reference.place, message, help)


def _meanings(term: tree.Expression, targets: Sequence[tree.Target]) -> list[tree.Expression]:
    """A term of GROUP BY or ORDER BY, and the columns of the result that it may stand for, by name or number."""
    values = [target.value for target in targets]
    match term:
        case tree.Reference([name], star=False):
            return [term, *(target.value for target in targets if target.name == name.text)]
        case tree.Constant(value) if value.constant and value.constant.isdecimal():
            if any(isinstance(each, tree.Reference) and each.star for each in values):
                return [term, *values]
            return [term, *values[int(value.constant) - 1 :][:1]]
    return [term]


def _references(
    resolver: ExpressionResolver, expressions: Iterable[tree.Expression], *, everywhere: bool = False
) -> Iterator[tree.Reference]:
    """Without those that an aggregate may hold, unless `everywhere`."""
    for each in expressions:
        if isinstance(each, tree.Reference):
            yield each
        elif isinstance(each, tree.Cast):
            yield from _references(resolver, [each.operand], everywhere=everywhere)
        elif isinstance(each, tree.Call) and (everywhere or each.is_window or not resolver.rules.may_aggregate(each)):
            yield from _references(resolver, [*each.arguments, *each.clauses], everywhere=everywhere)


def _slots(resolver: ExpressionResolver, reference: tree.Reference, scope: Scope) -> list[Slot]:
    if not reference.star:
        return [*filter(None, [resolver.slot(reference, scope)])]
    owner = resolver.relation(reference.parts, scope) if reference.parts else scope.names
    return [slot for slot in (owner.slots if owner else ()) if not slot.column.hidden]


def _behind(slot: Slot, names: Names) -> list[Slot]:
    """A column of USING stands for that of either table. One of an outer query stands for none here."""
    own = [each for relation in names.relations for each in relation.slots]
    if slot in names.slots and slot not in own:
        return [each for each in own if each.column.name == slot.column.name]
    return [slot] if slot in own else []

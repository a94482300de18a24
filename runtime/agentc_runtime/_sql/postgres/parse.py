"""Brings PostgreSQL's tree of a statement into the common form."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from agentc_runtime._sql import tree
from agentc_runtime._sql.model import Column, Place, SqlType, Value
from agentc_runtime._sql.postgres.source import Node, Source, Unreadable, items, strings, unwrap
from agentc_runtime._sql.postgres.types import BIGINT, BOOLEAN, DECIMAL
from agentc_runtime._sql.problems import syntax_error
from agentc_runtime._sql.rules import INTEGER, NULL, UNKNOWN, UNTYPED

STATEMENTS = ("SelectStmt", "InsertStmt", "UpdateStmt", "DeleteStmt", "MergeStmt")

_OPERATORS = {
    **dict.fromkeys(("AEXPR_OP_ANY", "AEXPR_OP_ALL"), "any"),
    **dict.fromkeys(("AEXPR_DISTINCT", "AEXPR_NOT_DISTINCT"), "is"),
    **dict.fromkeys(("AEXPR_LIKE", "AEXPR_ILIKE", "AEXPR_SIMILAR"), "like"),
    **dict.fromkeys(("AEXPR_BETWEEN", "AEXPR_NOT_BETWEEN", "AEXPR_BETWEEN_SYM", "AEXPR_NOT_BETWEEN_SYM"), "between"),
    "AEXPR_IN": "in",
    "AEXPR_NULLIF": "nullif",
}
_CONSTRUCTS = {
    "A_ArrayExpr": "array",
    "CoalesceExpr": "coalesce",
    "GroupingFunc": "grouping",
    "JsonArrayAgg": "json_arrayagg",
    "JsonArrayConstructor": "json_array",
    "JsonObjectAgg": "json_objectagg",
    "JsonObjectConstructor": "json_object",
    "MergeSupportFunc": "merge_action",
    "RowExpr": "row",
    "XmlSerialize": "xmlserialize",
}
"""By the name that their column gets."""
_HAS_FRAME = 1


class Converter:
    def __init__(self, source: Source, type_named: Callable[[Node], SqlType]) -> None:
        self._source, self._type_named = source, type_named
        self.locks: Place | None = None
        """Where the statement locks rows, which a read-only transaction refuses."""
        self.creates: Place | None = None

    def query(self, kind: str, node: Node) -> tree.Query:
        common = node.get("withClause", {})
        if "intoClause" in node:
            self.creates = self._source.search("into", 0)
        if "lockingClause" in node:
            self.locks = self._source.search("for", 0)
        return tree.Query(
            self._select(node) if kind == "SelectStmt" else self._write(kind.removesuffix("Stmt").lower(), node),
            [self._common_table(each) for each in items(common, "ctes")],
            common.get("recursive", False),
            self._all([*node.get("sortClause", ()), *node.get("distinctClause", ())]),
            self._all([node.get("limitCount"), node.get("limitOffset")]),
        )

    def _common_table(self, node: Node) -> tree.CommonTable:
        query = self.query(*unwrap(node["ctequery"]))
        search, cycle = node.get("search_clause", {}), node.get("cycle_clause", {})
        added = [search.get("search_seq_column"), cycle.get("cycle_mark_column"), cycle.get("cycle_path_column")]
        table = tree.CommonTable(node["ctename"], strings(node, "aliascolnames"), query)
        table.added = [Column(name, UNKNOWN) for name in added if name]
        return table

    def _select(self, node: Node) -> tree.Select | tree.Values | tree.SetOperation:
        if "larg" in node:
            left, right = (self.query("SelectStmt", node[side]) for side in ("larg", "rarg"))
            return tree.SetOperation(node["op"].removeprefix("SETOP_").lower(), left, right)
        if rows := items(node, "valuesLists"):
            return tree.Values([self._all(row["items"]) for row in rows], self._first_place(rows[0]))
        groups = node.get("groupClause", ())
        return tree.Select(
            self._targets(items(node, "targetList")),
            self._from(node.get("fromClause", ())),
            self._optional(node.get("whereClause")),
            self._all(term for each in groups for term in _group_terms(each)) or self._all(groups),
            any("GroupingSet" in each for each in groups),
            self._all([node.get("havingClause"), *node.get("windowClause", ())]),
        )

    def _write(self, verb: str, node: Node) -> tree.Write:
        table, changes = self._table(node["relation"]), self._assignments(node)
        if verb == "insert":
            rows = self.query(*unwrap(node["selectStmt"])) if "selectStmt" in node else None
            changes.append(tree.Change([*map(self._name, items(node, "cols"))], rows, inserts=True))
        if conflict := node.get("onConflictClause"):
            infer = conflict.get("infer", {})
            start, keys = self._source.place(infer).start, items(infer, "indexElems")
            names = [tree.Name(key["name"], self._source.search(key["name"], start)) for key in keys if "name" in key]
            conditions = self._all([conflict.get("whereClause"), infer.get("whereClause")])
            changes += [*self._assignments(conflict), tree.Change(names, None, conditions=conditions)]
        for branch in items(node, "mergeWhenClauses"):
            changes.append(tree.Change([], None, conditions=self._all([branch.get("condition")])))
            if "values" in branch:
                rows = tree.Query(tree.Values([self._all(branch["values"])], self._first_place(branch["values"])))
                changes.append(tree.Change([*map(self._name, items(branch, "targetList"))], rows, inserts=True))
            else:
                changes += self._assignments(branch)
        start = self._source.text.lower().rfind(verb, 0, table.name.place.start)
        return tree.Write(
            verb,
            self._source.word(max(start, 0)),
            table,
            changes,
            self._from([*node.get("fromClause", ()), *node.get("usingClause", ()), node.get("sourceRelation")]),
            self._optional(node.get("whereClause") or node.get("joinCondition")),
            self._targets(items(node.get("returningClause", {}), "exprs")),
        )

    def _assignments(self, node: Node) -> list[tree.Change]:
        changes, targets = [], items(node, "targetList")
        for number, target in enumerate(targets):
            if several := target["val"].get("MultiAssignRef"):
                if several["colno"] == 1:
                    values = several["source"].get("RowExpr", {}).get("args", [several["source"]])
                    names = [*map(self._name, targets[number : number + several["ncolumns"]])]
                    changes.append(tree.assignment(names, self._all(values)))
            else:
                value = self._expression(target["val"])
                is_part = "indirection" in target  # Such as an item of an array, which has a type of its own.
                parts = [value, *self._all(target.get("indirection", ()))]
                changes.append(tree.assignment([self._name(target)], [tree.Call("", parts) if is_part else value]))
        return changes

    def _targets(self, nodes: Iterable[Node]) -> list[tree.Target]:
        targets = []
        for node in nodes:
            name = node.get("name") or _column_name(node["val"])[0]
            place = self._source.place(node)
            targets.append(tree.Target(self._expression(node["val"]), name, place))
        return targets

    def _from(self, nodes: Iterable[Node | None]) -> tree.Source | None:
        joined = None
        for source in map(self._from_item, filter(None, nodes)):
            joined = tree.Join("inner", joined, source) if joined else source
        return joined

    def _from_item(self, wrapped: Node) -> tree.Source:
        kind, node = unwrap(wrapped)
        match kind:
            case "RangeVar":
                return self._table(node)
            case "RangeTableSample":
                return self._from_item(node["relation"])
            case "RangeSubselect":
                return tree.QuerySource(self.query(*unwrap(node["subquery"])), _alias(node), node.get("lateral", False))
            case "JoinExpr":
                start = self._source.search("using", self._first_place(node["rarg"]).start).start
                return tree.Join(
                    node["jointype"].removeprefix("JOIN_").lower(),
                    self._from_item(node["larg"]),
                    self._from_item(node["rarg"]),
                    self._optional(node.get("quals")),
                    [tree.Name(name, self._source.search(name, start)) for name in strings(node, "usingClause")],
                    node.get("isNatural", False),
                    _alias(node),
                    node.get("join_using_alias", {}).get("aliasname"),
                )
            case "RangeFunction":
                declared = items(node, "coldeflist")
                return tree.FunctionSource(
                    self._all(each["items"][0] for each in items(node, "functions")),
                    _alias(node),
                    [Column(each["colname"], self._type_named(each["typeName"])) for each in declared],
                    node.get("ordinality", False),
                )
        return tree.FunctionSource([tree.Call("", self._inside(node))], _alias(node))

    def _table(self, node: Node) -> tree.TableSource:
        count = sum(key in node for key in ("catalogname", "schemaname", "relname"))
        name = tree.Name(node["relname"], self._source.dotted(node, count)[-1])
        return tree.TableSource(node.get("schemaname"), name, _alias(node))

    def _name(self, node: Node) -> tree.Name:
        return tree.Name(node["name"], self._source.place(node))

    def _optional(self, node: Node | None) -> tree.Expression | None:
        return self._expression(node) if node else None

    def _all(self, nodes: Iterable[Node | None]) -> list[tree.Expression]:
        return [self._expression(node) for node in nodes if node]

    def _inside(self, node: Any) -> list[tree.Expression]:
        """The expressions in any construct, so that no table in it goes unseen."""
        if isinstance(node, dict) and len(node) == 1 and next(iter(node))[0].isupper():
            return [self._expression(node)]
        parts = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        return [expression for part in parts for expression in self._inside(part)]

    def _expression(self, wrapped: Node) -> tree.Expression:
        kind, node = unwrap(wrapped)
        if parameter := _misplaced_parameter(kind, node):
            raise Unreadable(syntax_error("PostgreSQL", self._source.text, self._source.place(parameter)))
        match kind:
            case "ColumnRef":
                return self._reference(node)
            case "A_Const":
                return tree.Constant(_constant(node), self._source.place(node))
            case "ParamRef":
                return tree.Parameter(node.get("number", 0), self._source.place(node))
            case "TypeCast":
                return tree.Cast(self._expression(node["arg"]), self._type_named(node["typeName"]))
            case "CollateClause" | "NamedArgExpr" | "SortBy":
                return self._expression(node.get("arg") or node["node"])
            case "SubLink":
                return self._subquery(node)
            case _ if kind in STATEMENTS:
                return tree.Subquery(self.query(kind, node), "value")
        return self._call(kind, node)

    def _call(self, kind: str, node: Node) -> tree.Call:
        match kind:
            case "FuncCall":
                over, order = node.get("over"), self._all(node.get("agg_order", ()))
                is_ordered_set = node.get("agg_within_group", False)
                return tree.Call(
                    strings(node, "funcname")[-1].lower(),
                    self._all(node.get("args", ())) + (order if is_ordered_set else []),
                    [*order, *self._inside([over, node.get("agg_filter")])],
                    self._source.place(node),
                    over is not None,
                    "agg_filter" in node or bool(over and (over["frameOptions"] & _HAS_FRAME or "name" in over)),
                )
            case "A_Expr":
                right = node["rexpr"]["List"]["items"] if "List" in node["rexpr"] else [node["rexpr"]]
                name = _OPERATORS.get(node["kind"], strings(node, "name")[-1])
                return tree.Call(name, self._all([node.get("lexpr"), *right]))
            case "BoolExpr":
                return tree.Call(node["boolop"].removesuffix("_EXPR").lower(), self._all(node["args"]))
            case "NullTest" | "BooleanTest":
                name = "is not null" if node.get("nulltesttype") == "IS_NOT_NULL" else "is null"
                return tree.Call(name, self._all([node["arg"]]))
            case "CaseExpr":
                branches, default = items(node, "args"), self._all([node.get("defresult")]) or [tree.Constant(NULL)]
                tests = self._all(each["expr"] for each in branches)
                tests = [tree.Call("is", [self._expression(node["arg"]), *tests])] if "arg" in node else tests
                return tree.Call("case", [*self._all(each["result"] for each in branches), *default], tests)
            case "A_Indirection":
                last, step = unwrap(node["indirection"][-1])
                is_item = last == "A_Indices" and len(node["indirection"]) == 1
                name = ("[:]" if step.get("is_slice") else "[]") if is_item else ".*" if last == "A_Star" else "."
                return tree.Call(name, self._all([node["arg"]]), self._all(node["indirection"]))
        return tree.Call(_column_name({kind: node})[0] or "", self._inside([*node.values()]))

    def _subquery(self, node: Node) -> tree.Expression:
        query = self.query(*unwrap(node["subselect"]))
        if "testexpr" in node:
            return tree.Call("in", [self._expression(node["testexpr"]), tree.Subquery(query, "value")])
        kind = node["subLinkType"]
        return tree.Subquery(query, "exists" if "EXISTS" in kind else "array" if "ARRAY" in kind else "value")

    def _reference(self, node: Node) -> tree.Reference:
        fields = node["fields"]
        places = self._source.dotted(node, len(fields))
        names = [
            tree.Name(each["String"]["sval"], place, self._source.text[place.start : place.start + 1] == '"')
            for each, place in zip(fields, places, strict=True)
            if "String" in each
        ]
        return tree.Reference(names, places[-1], star=len(names) < len(fields))

    def _first_place(self, node: object) -> Place:
        pending = [node]
        while pending:
            if isinstance(each := pending.pop(), dict) and each.get("location", -1) >= 0:
                return self._source.place(each)
            pending += reversed(each.values()) if isinstance(each, dict) else each[::-1] if type(each) is list else ()
        return self._source.word(0)


def _misplaced_parameter(kind: str, node: Node) -> Node | None:
    """The parser accepts `interval $1` and `extract($1 FROM ...)`, which the server does not."""
    parameter: Node | None = None
    if kind == "TypeCast" and (found := node["arg"].get("ParamRef")):
        parameter = found if node["typeName"].get("location", 0) < found.get("location", 0) else None
    elif node.get("funcformat") == "COERCE_SQL_SYNTAX" and strings(node, "funcname")[-1] == "extract":
        parameter = node["args"][0].get("ParamRef")
    return parameter


def _group_terms(wrapped: Node) -> Iterator[Node]:
    kind, node = unwrap(wrapped)
    if kind in ("GroupingSet", "RowExpr"):
        for each in node.get("content") or node.get("args", ()):
            yield from _group_terms(each)
    else:
        yield wrapped


def _alias(node: Node) -> tree.Alias:
    alias = node.get("alias", {})
    return tree.Alias(alias.get("aliasname"), strings(alias, "colnames"))


def _constant(node: Node) -> Value:
    if "sval" in node:
        return Value(UNTYPED, False, node["sval"].get("sval", ""))
    if "fval" in node:
        digits = node["fval"]["fval"].lstrip("-")
        return Value(BIGINT if digits.isdecimal() and len(digits) < 19 else DECIMAL, nullable=False)
    if node.get("isnull"):
        return NULL
    if "ival" in node:
        return Value(INTEGER, False, str(node["ival"].get("ival", 0)))
    return Value(BOOLEAN if "boolval" in node else UNKNOWN, nullable=False)


def _column_name(wrapped: Node) -> tuple[str | None, bool]:
    """As PostgreSQL chooses it, and whether it outlasts a cast."""
    kind, node = unwrap(wrapped)
    match kind:
        case "ColumnRef" | "A_Indirection" | "FuncCall":
            parts = node.get("fields") or node.get("indirection") or node["funcname"]
            if names := [each["String"]["sval"] for each in parts if "String" in each]:
                return names[-1], True
            return _column_name(node["arg"]) if "arg" in node else (None, False)
        case "TypeCast" | "CaseExpr":
            inner = node.get("defresult") if kind == "CaseExpr" else node["arg"]
            name, is_strong = _column_name(inner) if inner else (None, False)
            own = "case" if kind == "CaseExpr" else strings(node["typeName"], "names")[-1]
            return (name, True) if is_strong else (own, False)
        case "CollateClause":
            return _column_name(node["arg"])
        case "SubLink" if "testexpr" not in node:
            if node["subLinkType"] != "EXPR_SUBLINK":
                return node["subLinkType"].removesuffix("_SUBLINK").lower(), True
            select = unwrap(node["subselect"])[1]
            while "larg" in select:
                select = select["larg"]
            first: Node = next(iter(items(select, "targetList")), {"name": "column1"})
            return first.get("name") or _column_name(first["val"])[0] or "?column?", True
        case "A_Expr" if node["kind"] == "AEXPR_NULLIF":
            return "nullif", True
        case "MinMaxExpr" | "SQLValueFunction" | "XmlExpr":
            return node["op"].lower().removeprefix("is_").removeprefix("svfop_").removesuffix("_n"), True
        case "JsonFuncExpr":
            return node["op"].lower().removesuffix("_op"), True
    return _CONSTRUCTS.get(kind), kind in _CONSTRUCTS

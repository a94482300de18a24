"""Applies the statements of a dump or a migration to a catalog. Those with no bearing on queries are passed over."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from agentc_runtime._sql.model import Column, ForeignKey, Place, Problem, SqlType, Table, Value
from agentc_runtime._sql.postgres.catalog import Catalog, Function, Key
from agentc_runtime._sql.postgres.parse import Converter
from agentc_runtime._sql.postgres.source import Node, Source, Unreadable, items, statements_in_block, strings, unwrap
from agentc_runtime._sql.problems import suggestion
from agentc_runtime._sql.resolver import Resolver
from agentc_runtime._sql.rules import UNKNOWN
from agentc_runtime._sql.scope import Rows
from agentc_runtime._sql.sources import renamed

_FOR_PSQL = re.compile(r"^COPY [^\n]* FROM stdin;\n.*?^\\\.$|^\\[a-z][^\n]*", re.MULTILINE | re.DOTALL)
_RELATIONS = ("OBJECT_TABLE", "OBJECT_VIEW", "OBJECT_MATVIEW", "OBJECT_FOREIGN_TABLE")
_TYPES = ("OBJECT_TYPE", "OBJECT_DOMAIN")
_REQUIRING = ("CONSTR_NOTNULL", "CONSTR_PRIMARY", "CONSTR_IDENTITY")
_FILLING = ("CONSTR_DEFAULT", "CONSTR_IDENTITY", "CONSTR_GENERATED")
_ON_COLUMNS = ("AT_AddColumn", "AT_DropColumn", "AT_AlterColumnType", "AT_SetNotNull", "AT_DropNotNull")
_OUTPUTS = ("FUNC_PARAM_OUT", "FUNC_PARAM_INOUT", "FUNC_PARAM_TABLE")


class Definer:
    def __init__(self) -> None:
        self._catalog = Catalog()
        self._source = Source("")
        self._heirs: dict[Key, list[Key]] = {}
        self._paths_seen = ["public"]
        self._block: Place | None = None
        """The DO that is being applied, whose statements may well not run."""

    def read(self, scripts: Sequence[str]) -> Catalog:
        for number, script in enumerate(scripts):
            self._catalog.search_path = ["public"]
            try:
                self._apply(Source(_FOR_PSQL.sub(lambda found: " " * len(found[0]), script), number))
            except Unreadable as unreadable:
                self._catalog.problems.append(unreadable.problem)
                break
        self._catalog.search_path = [*dict.fromkeys(self._paths_seen)]
        return self._catalog

    def _apply(self, source: Source) -> None:
        for kind, node, place in source.statements():
            self._source = source
            self._statement(kind, node, place)

    def _statement(self, kind: str, node: Node, place: Place) -> None:
        catalog = self._catalog
        match kind:
            case "CreateStmt" | "CreateForeignTableStmt":
                self._create_table(node.get("base", node))
            case "ViewStmt":
                self._create_from_query(node["view"], node["query"], strings(node, "aliases"), is_view=True)
            case "CreateTableAsStmt":
                into, is_view = node["into"], node["objtype"] == "OBJECT_MATVIEW"
                self._create_from_query(into["rel"], node["query"], strings(into, "colNames"), is_view=is_view)
            case "AlterTableStmt":
                self._alter_table(node)
            case "RenameStmt" | "AlterObjectSchemaStmt":
                self._rename(node)
            case "DropStmt":
                self._drop(node)
            case "CreateEnumStmt":
                enum = SqlType("string", tuple(strings(node, "vals")))
                catalog.types[self._new_key(strings(node, "typeName"))] = Value(enum)
            case "AlterEnumStmt":
                self._alter_enum(node)
            case "CreateDomainStmt":
                base = self._column({**node, "colname": ""})
                catalog.types[self._new_key(strings(node, "domainname"))] = Value(base.type, base.nullable)
            case "CompositeTypeStmt":
                key = self._new_key(_parts(node["typevar"]))
                catalog.composites[key] = Table(*key, tuple(map(self._column, items(node, "coldeflist"))))
            case "CreateFunctionStmt":
                self._create_function(node)
            case "CreateSchemaStmt":
                outer, catalog.search_path = catalog.search_path, [node.get("schemaname", ""), *catalog.search_path]
                for each in node.get("schemaElts", ()):
                    self._statement(*unwrap(each), place)
                catalog.search_path = outer
            case "VariableSetStmt" | "AlterDatabaseSetStmt" | "AlterRoleSetStmt":
                self._set(node.get("setstmt", node), is_now=kind == "VariableSetStmt")
            case "DoStmt" if not self._block:
                self._do(node, place)

    def _set(self, node: Node, *, is_now: bool) -> None:
        if node.get("name") == "search_path":
            named = [each.get("sval", {}).get("sval", "") for each in items(node, "args")]
            path = [name for name in named if name not in ("", "$user", "pg_catalog")] or ["public"]
            self._paths_seen += path
            if is_now:
                self._catalog.search_path = path

    def _do(self, node: Node, place: Place) -> None:
        code = next((each["arg"]["String"]["sval"] for each in items(node, "args") if each["defname"] == "as"), "")
        self._block = place
        for statement in statements_in_block(f"DO $whole_block${code}$whole_block$"):
            with suppress(Unreadable):
                self._apply(Source(statement))
        self._block = None

    def _create_table(self, node: Node) -> None:
        key, relations = self._new_key(_parts(node["relation"])), self._catalog.relations
        if key in relations and (node.get("if_not_exists") or self._block):
            return
        columns: dict[str, Column] = {}
        for parent in items(node, "inhRelations"):
            if parent_key := self._existing(parent):
                self._heirs.setdefault(parent_key, []).append(key)
                columns |= {column.name: column for column in relations[parent_key].columns}
        if "ofTypename" in node and (of := self._row_type(node["ofTypename"])):
            columns |= {column.name: column for column in of.columns}
        for kind, element in map(unwrap, node.get("tableElts", ())):
            if kind == "ColumnDef" and "typeName" in element:
                columns[element["colname"]] = self._column(element)
            elif kind == "TableLikeClause" and (model := self._existing(element["relation"])):
                columns |= {column.name: column for column in relations[model].columns}
        relations[key] = Table(*key, tuple(columns.values()), place=self._name_place(node["relation"]))
        for constraint in items(node, "tableElts"):
            self._constrain(key, constraint)

    def _create_from_query(self, name: Node, query: Node, names: Sequence[str], *, is_view: bool) -> None:
        key, place, rows = self._new_key(_parts(name)), self._name_place(name), Rows((), is_open=True)
        if "SelectStmt" in query:
            with suppress(RecursionError):
                parsed = Converter(self._source, self._catalog.type_named).query(*unwrap(query))
                checked = Resolver(self._catalog).check(parsed)
                rows = renamed(Rows(checked.columns or (), not checked.columns_known), names)
        columns = [replace(c, nullable=c.nullable or not is_view, place=self._block or c.place) for c in rows.columns]
        columns = [replace(each, is_key=False) for each in columns]
        self._catalog.relations[key] = Table(*key, tuple(columns), is_view, place, rows.is_open)

    def _create_function(self, node: Node) -> None:
        outputs = [each for each in items(node, "parameters") if each.get("mode") in _OUTPUTS]
        columns = [Column(each.get("name", ""), self._catalog.type_named(each["argType"])) for each in outputs]
        returned = node.get("returnType")
        type_ = self._catalog.type_named(returned) if returned else columns[0].type if len(columns) == 1 else UNKNOWN
        if not columns and returned and (row := self._row_type(returned)):
            columns = [replace(column, nullable=True) for column in row.columns]
        function = Function(type_, columns or ([Column("", type_)] if type_ != UNKNOWN else None))
        name, functions = strings(node, "funcname")[-1].lower(), self._catalog.functions
        # Which of several with one name is meant would depend on the arguments.
        functions[name] = function if functions.get(name, function) == function else Function(UNKNOWN, None)

    def _alter_table(self, node: Node) -> None:
        commands = items(node, "cmds")
        is_expected = not node.get("missing_ok") and any(each["subtype"] in _ON_COLUMNS for each in commands)
        if node["objtype"] in _RELATIONS and (key := self._existing(node["relation"], is_expected=is_expected)):
            for each in self._family(key) if node["relation"].get("inh") else [key]:
                for command in commands:
                    self._command(each, command)

    def _command(self, key: Key, command: Node) -> None:
        name, table = command.get("name", ""), self._catalog.relations[key]
        definition = unwrap(command["def"])[1] if "def" in command else {}
        match command["subtype"]:
            case "AT_AddColumn" if all(column.name != definition["colname"] for column in table.columns):
                self._catalog.relations[key] = replace(table, columns=(*table.columns, self._column(definition)))
            case "AT_DropColumn":
                self._change(key, [name], lambda _: None)
            case "AT_AlterColumnType":
                type_ = self._catalog.type_named(definition["typeName"])
                self._change(key, [name], lambda column: replace(column, type=type_))
            case "AT_SetNotNull" | "AT_DropNotNull" as subtype:
                self._change(key, [name], lambda column: replace(column, nullable=subtype == "AT_DropNotNull"))
            case "AT_ColumnDefault" | "AT_AddIdentity":
                self._change(key, [name], lambda column: replace(column, has_default="def" in command))
            case "AT_AddConstraint":
                self._constrain(key, definition)
            case "AT_AttachPartition":
                if heir := self._existing(definition["name"], is_expected=False):
                    self._heirs.setdefault(key, []).append(heir)

    def _constrain(self, key: Key, constraint: Node) -> None:
        if constraint.get("contype") in _REQUIRING and not constraint.get("skip_validation"):
            self._change(key, strings(constraint, "keys"), lambda column: replace(column, nullable=False))
        if constraint.get("contype") == "CONSTR_PRIMARY":
            keys, every = strings(constraint, "keys"), [each.name for each in self._catalog.relations[key].columns]
            self._change(key, every, lambda column: replace(column, is_key=column.name in keys))
        elif names := strings(constraint, "fk_attrs"):
            self._change(key, names, lambda c: replace(c, references=self._target(constraint, names.index(c.name))))

    def _target(self, constraint: Node, position: int = 0) -> ForeignKey:
        table, columns = constraint["pktable"], strings(constraint, "pk_attrs")
        key = self._existing(table, is_expected=False) or self._new_key(_parts(table))
        return ForeignKey(*key, columns[position] if position < len(columns) else None)

    def _change(self, key: Key, names: Sequence[str], change: Callable[[Column], Column | None]) -> None:
        table = self._catalog.relations[key]
        columns = (change(column) if column.name in names else column for column in table.columns)
        self._catalog.relations[key] = replace(table, columns=tuple(filter(None, columns)))

    def _rename(self, node: Node) -> None:
        catalog, kind = self._catalog, node.get("renameType") or node["objectType"]
        if kind in _TYPES:
            if key := catalog.key_in(catalog.types, strings(unwrap(node["object"])[1], "items")):
                catalog.types[node.get("newschema", key[0]), node.get("newname", key[1])] = catalog.types.pop(key)
        elif kind == "OBJECT_SCHEMA":
            for key in [key for key in catalog.relations if key[0] == node["subname"]]:
                self._move(key, (node["newname"], key[1]))
        elif kind in (*_RELATIONS, "OBJECT_COLUMN") and (key := self._existing(node["relation"], is_expected=False)):
            if kind != "OBJECT_COLUMN":
                self._move(key, (node.get("newschema", key[0]), node.get("newname", key[1])))
                return
            for each in self._family(key):
                self._change(each, [node["subname"]], lambda column: replace(column, name=node["newname"]))

    def _move(self, old: Key, new: Key) -> None:
        self._catalog.relations[new] = replace(self._catalog.relations.pop(old), schema=new[0], name=new[1])
        self._heirs[new] = self._heirs.pop(old, [])
        for key, table in self._catalog.relations.items():
            if moved := {c.name: c.references for c in table.columns if c.references and c.references[:2] == old}:
                targets = {name: ForeignKey(*new, target.column) for name, target in moved.items()}
                columns = (replace(each, references=targets.get(each.name, each.references)) for each in table.columns)
                self._catalog.relations[key] = replace(table, columns=tuple(columns))

    def _drop(self, node: Node) -> None:
        catalog, kind = self._catalog, node["removeType"]
        for each in items(node, "objects"):
            if kind in _RELATIONS and (key := catalog.key_in(catalog.relations, strings(each, "items"))):
                del catalog.relations[key]
                self._heirs.pop(key, None)
            elif kind in _TYPES and (key := catalog.key_in(catalog.types, strings(each, "names"))):
                del catalog.types[key]
            elif kind == "OBJECT_FUNCTION":
                catalog.functions.pop(strings(each, "objname")[-1].lower(), None)
            elif kind == "OBJECT_SCHEMA":
                catalog.relations = {key: table for key, table in catalog.relations.items() if key[0] != each["sval"]}

    def _alter_enum(self, node: Node) -> None:
        catalog = self._catalog
        if not (key := catalog.key_in(catalog.types, strings(node, "typeName"))):
            return
        old, label = catalog.types[key].type, node.get("newVal", "")
        labels = [label if each == node.get("oldVal") else each for each in old.values]
        new = SqlType("string", tuple(dict.fromkeys([*labels, label])))

        def updated(type_: SqlType) -> SqlType:
            return new if type_.values is old.values else replace(type_, item=type_.item and updated(type_.item))

        catalog.types = {name: replace(value, type=updated(value.type)) for name, value in catalog.types.items()}
        for name, table in catalog.relations.items():
            columns = tuple(replace(column, type=updated(column.type)) for column in table.columns)
            catalog.relations[name] = replace(table, columns=columns)

    def _column(self, node: Node) -> Column:
        parts, kinds = strings(node["typeName"], "names"), {each["contype"] for each in items(node, "constraints")}
        is_serial = re.fullmatch(r"(small|big)?serial[248]?", parts[-1]) is not None
        domain = None if "arrayBounds" in node["typeName"] else self._catalog.look_up(self._catalog.types, parts)
        return Column(
            node["colname"],
            self._catalog.type_named(node["typeName"]),
            nullable=not is_serial and kinds.isdisjoint(_REQUIRING) and (domain is None or domain.nullable),
            place=self._block or self._source.place(node),
            has_default=is_serial or not kinds.isdisjoint(_FILLING),
            is_key="CONSTR_PRIMARY" in kinds,
            references=next((self._target(each) for each in items(node, "constraints") if "pktable" in each), None),
        )

    def _row_type(self, name: Node) -> Table | None:
        return self._catalog.look_up(self._catalog.composites | self._catalog.relations, strings(name, "names"))

    def _family(self, key: Key) -> Iterable[Key]:
        """The table, and those that inherit from it."""
        family = [key]
        for each in family:
            family += [heir for heir in self._heirs.get(each, ()) if heir not in family]
        return [each for each in family if each in self._catalog.relations]

    def _existing(self, name: Node, *, is_expected: bool = True) -> Key | None:
        key = self._catalog.key_in(self._catalog.relations, _parts(name))
        if key is None and is_expected and not self._block:
            message = f"nothing before this creates the table '{name['relname']}'"
            help = suggestion(name["relname"], (each for _, each in self._catalog.relations), "create it first")
            self._catalog.problems.append(Problem("doubtful", self._name_place(name), message, help))
        return key

    def _new_key(self, parts: Sequence[str]) -> Key:
        return parts[-2] if len(parts) > 1 else self._catalog.search_path[0], parts[-1]

    def _name_place(self, name: Node) -> Place:
        return self._block or self._source.dotted(name, len(_parts(name)))[-1]


def _parts(name: Node) -> list[str]:
    return [name[key] for key in ("schemaname", "relname") if key in name]

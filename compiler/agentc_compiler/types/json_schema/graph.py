"""Types for the many schemas of one document that lead into the same large graph of references.

`import_schema` reads all that a schema reaches, each time. Here each part is read, checked and typed once.
"""

from collections.abc import Callable

from agentc_compiler.diagnostics import Mistake, Report
from agentc_compiler.ir.types import Named
from agentc_compiler.syntax.nodes import Mapping, Node, Scalar
from agentc_compiler.types.definitions import Definitions
from agentc_compiler.types.json_schema.derive import Deriver
from agentc_compiler.types.json_schema.documents import Documents, possible_schemas
from agentc_compiler.types.json_schema.findings import Findings
from agentc_compiler.types.json_schema.lint import lint_schemas
from agentc_compiler.types.json_schema.loops import check_references
from agentc_compiler.types.json_schema.model import Schema, reachable
from agentc_compiler.types.json_schema.reader import Reader

MAX_GRAPH_SCHEMAS = 200_000


class Sizes:
    """Tells how much a schema reaches, without reading it."""

    def __init__(self, documents: Documents) -> None:
        self._documents = documents
        self._own: dict[int, tuple[Node, int, list[Node]]] = {}
        """By identity: the node, how many maps it has in it, and what its references point at."""

    def exceeds(self, node: Node, most: int) -> bool:
        found, seen = [node], {id(node)}
        for current in found:
            if id(current) not in self._own:
                self._own[id(current)] = (current, *self._measure(current))
            _, size, targets = self._own[id(current)]
            if (most := most - size) < 0:
                return True
            found += (target for target in targets if id(target) not in seen)
            seen.update(map(id, targets))
        return False

    def _measure(self, node: Node) -> tuple[int, list[Node]]:
        size, targets, pending = 0, {}, [node]
        while pending:
            current = pending.pop()
            pending += (child for child in possible_schemas(current) if not isinstance(child, Scalar))
            if isinstance(current, Mapping):
                size += 1
                if target := self._target(current):
                    targets[id(target)] = target
        return size, [*targets.values()]

    def _target(self, node: Mapping) -> Node | None:
        ref = node.values.get("$ref")
        try:
            target = self._documents.resolve(ref, node) if isinstance(ref, Scalar) else None
        except Mistake:
            return None  # For the reader to report, if the reference counts.
        return target.node if target else None


class SchemaGraph:
    def __init__(self, documents: Documents, report: Report) -> None:
        self.definitions = Definitions()
        self._documents = documents
        self._report = report
        self._deriver = Deriver(self.definitions, shared=True)
        self._known: set[Schema] = set()
        self._start_reading()

    def add(self, node: Node, name: str, adjust: Callable[[list[Schema]], None]) -> Named:
        """`adjust` may change the parts that are new. Raises `Mistake`."""
        try:
            root = self._read(node)
            adjust(reachable(root, self._known))
        except Mistake:
            self._start_reading()  # Or the next schema that reaches the fault would take it for checked.
            raise
        self._known.update(reachable(root, self._known))
        while "$ref" in root.one and root.rules == {"$ref"}:
            root = root.one["$ref"]
        return self._deriver.named(root, name)

    def _start_reading(self) -> None:
        self._found = Report()
        self._findings = Findings(self._found, None)
        self._reader = Reader(self._documents, self._findings, MAX_GRAPH_SCHEMAS)

    def _read(self, node: Node) -> Schema:
        root = self._reader.read(node)
        if self._findings.unusable:
            first = next(found for found in self._found.diagnostics if found.severity == "error")
            raise Mistake(first.code, first.span, first.message, first.help)
        fresh = reachable(root, self._known)
        check_references(fresh)
        for suspicion in lint_schemas(fresh, self._known):
            self._findings.suspect(suspicion)
        for found in self._found.diagnostics:
            self._report.add(found)
        return root

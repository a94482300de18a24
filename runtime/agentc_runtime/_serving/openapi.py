"""The OpenAPI 3.1 document."""

from collections.abc import Iterable
from urllib.parse import quote

from agentc_runtime._serving.routes import LONGEST_WAIT
from agentc_runtime._serving.schemas import TEXT, Definitions, Published, Schema, record, run_variants, start_schema

_OBJECT: Schema = {"type": "object", "additionalProperties": True}
_REFUSALS = {
    400: "The request is not JSON.",
    401: "The token is missing or wrong.",
    403: "The request does not come from this machine.",
    404: "There is no such run.",
    409: "The run waits for no such decision.",
    413: "The request is too large.",
    415: "The request's content type is not application/json.",
    422: "The request does not fit the agent.",
    429: "The server is busy.",
    503: "The server shut down before it could answer, or cannot reach its database.",
}
_WITH_A_BODY = (400, 413, 415, 422)
_HISTORY = record({"version": {"type": "integer", "const": 1}, "messages": {"type": "array", "items": _OBJECT}}) | {
    "description": "A conversation, as an earlier run returned it."
}
_DECISION: Schema = {
    "anyOf": [
        {"type": "string", "enum": ["approve", "deny"]},
        record({"approve": _OBJECT | {"description": "Arguments in place of the model's."}}, closed=True),
        record({"deny": TEXT | {"description": "The reason, which the model reads."}}, closed=True),
        record({"result": {"description": "The call's result. The tool does not run."}}, closed=True),
    ]
}
_RUN_ID = {"name": "id", "in": "path", "required": True, "schema": TEXT | {"pattern": "^[0-9a-f]{32}$"}}
_WAIT = {
    "name": "wait",
    "in": "query",
    "description": "Seconds to wait for the run to pause or end.",
    "schema": {"type": "integer", "minimum": 0, "maximum": LONGEST_WAIT, "default": 0},
}
_EVENT_KINDS = [
    "part-start",
    "part-delta",
    "part-end",
    "tool-call",
    "tool-result",
    "retry",
    "partial-output",
    "final-result",
]
_EVENTS = "Server-sent events, each named after its kind. The last is 'run', whose data is the run."


def document(agents: Iterable[Published], *, has_token: bool) -> Schema:
    writer = _Writer(401 if has_token else 403)
    health = _json(record({"status": {"type": "string", "enum": ["ok", "unavailable"]}}))
    responses = {"200": {"description": "Ready.", **health}, "503": {"description": "No database.", **health}}
    paths = {path: item for agent in agents for path, item in writer.paths(agent).items()}
    paths["/health"] = {"get": {"operationId": "health", "security": [], "responses": responses}}
    security = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}} if has_token else {}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Agents", "version": "1"},
        "security": [{"token": []}] if has_token else [],
        "paths": paths,
        "components": {"schemas": writer.definitions.schemas, **security},
    }


class _Writer:
    def __init__(self, turned_away: int) -> None:
        self.definitions = Definitions("#/components/schemas/")
        self._turned_away = turned_away
        self._refusal = _json(self.definitions.define("Refusal", record({"error": TEXT})))
        self._history = self.definitions.define("History", _HISTORY)
        by_call = {"type": "object", "additionalProperties": self.definitions.define("Decision", _DECISION)}
        self._decisions = self.definitions.define("Decisions", record({"decisions": by_call}, closed=True))

    def paths(self, agent: Published) -> dict[str, Schema]:
        extras = {"history": self._history, "conversation_id": TEXT, "metadata": _OBJECT}
        start = self.definitions.define(f"{agent.type_name}Request", start_schema(agent, self.definitions, extras))
        any_run = self._run(agent)
        run = {"description": "The run.", **_json(any_run)}
        by_id = {"parameters": {"id": "$response.body#/id"}}
        links = {verb: {"operationId": f"{verb}_{agent.name}", **by_id} for verb in ("fetch", "decide", "cancel")}
        started = run | {"links": links}
        event = {"oneOf": [_event(_EVENT_KINDS, _OBJECT), _event(["run"], any_run)]}
        events = {"description": _EVENTS, "content": {"text/event-stream": {"schema": event}}}
        description = agent.description

        def operation(verb: str, summary: str, answer: Schema, body: Schema | None, *refusals: int) -> Schema:
            statuses = sorted({self._turned_away, 503, *refusals, *(_WITH_A_BODY if body else ())})
            return {
                "operationId": f"{verb}_{agent.name}",
                "tags": [agent.name],
                "summary": summary,
                **({"description": description} if description else {}),
                **({"requestBody": {"required": True, **_json(body)}} if body else {}),
                "responses": answer | {str(s): {"description": _REFUSALS[s], **self._refusal} for s in statuses},
            }

        fetch = operation("fetch", "Get a run that was started or has paused", {"200": run}, None, 404, 422)
        cancel = operation("cancel", "Cancel a run", {"200": run}, None, 404, 413)
        decide = operation("decide", "Decide on each pending call", {"202": run}, self._decisions, 404, 409)
        items = {
            "run": {"post": operation("run", "Run, and wait for the end or a pause", {"200": run}, start, 429)},
            "stream": {"post": operation("stream", "Run, and follow its events", {"200": events}, start, 429)},
            "runs": {"post": operation("start", "Start a run in the background", {"202": started}, start, 429)},
            "runs/{id}": {"get": fetch | {"parameters": [_RUN_ID, _WAIT]}},
            "runs/{id}/cancel": {"post": cancel | {"parameters": [_RUN_ID]}},
            "runs/{id}/decisions": {"post": decide | {"parameters": [_RUN_ID]}},
        }
        return {f"/agents/{quote(agent.name)}/{path}": item for path, item in items.items()}

    def _run(self, agent: Published) -> Schema:
        variants = []
        for status, more in run_variants(agent, self.definitions).items():
            history = {} if status in ("queued", "running") else {"history": self._history}
            schema = record({"id": TEXT, "status": {"type": "string", "const": status}, **more, **history})
            owner = agent.type_name if status == "completed" else ""
            variants.append(self.definitions.define(f"{owner}{status.title()}Run", schema))
        return self.definitions.define(f"{agent.type_name}Run", {"oneOf": variants})


def _event(names: list[str], data: Schema) -> Schema:
    json_text = TEXT | {"contentMediaType": "application/json", "contentSchema": data}
    return record({"event": TEXT | {"enum": names}, "data": json_text})


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}

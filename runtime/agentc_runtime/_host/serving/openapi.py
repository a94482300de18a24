"""The OpenAPI 3.1 document."""

from collections.abc import Callable, Iterable
from urllib.parse import quote

from agentc_runtime._host.runs.listing import LONGEST_PAGE, PAGE
from agentc_runtime._host.runs.records import UNDER_WAY
from agentc_runtime._host.serving.queries import OF_LISTS, OF_TOTALS, STATUSES
from agentc_runtime._host.serving.routes import LONGEST_WAIT
from agentc_runtime._host.serving.schemas import (
    TEXT,
    Definitions,
    Published,
    Schema,
    record,
    run_variants,
    start_schema,
    usage_schema,
)
from agentc_runtime._host.serving.settings import RIGHTS

_OBJECT: Schema = {"type": "object", "additionalProperties": True}
_REFUSALS = {
    400: "The request is not JSON.",
    401: "The token is missing or wrong.",
    403: "The caller may not do this.",
    404: "There is no such run or conversation.",
    409: "The run is in no state for this, or another run has the conversation.",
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
_TEXT_OR_NULL: Schema = {"type": ["string", "null"]}
_TIME, _COUNT = TEXT | {"format": "date-time"}, {"type": "integer"}
_STATUS = TEXT | {"enum": [*STATUSES]}
_ORIGIN = {"agent": TEXT, "caller": _TEXT_OR_NULL, "created_at": _TIME}
_ABSENT = TEXT | {"maxLength": 0}
_DAY_OR_TIME = {"anyOf": [TEXT | {"format": "date"}, _TIME, _ABSENT]}
_FILTERS: dict[str, tuple[Schema, str]] = {
    "agent": ({"type": "array", "items": TEXT}, "Only the runs of these agents."),
    "caller": (TEXT, "Only the runs of this caller."),
    "since": (_DAY_OR_TIME, "Only the runs that were started then or later."),
    "until": (_DAY_OR_TIME, "Only the runs that were started before then."),
    "status": (TEXT | {"enum": [*STATUSES, ""]}, "Only the runs with this status."),
    "limit": (
        {"anyOf": [_COUNT | {"minimum": 1, "maximum": LONGEST_PAGE}, _ABSENT], "default": PAGE},
        "The most runs on a page.",
    ),
    "cursor": (TEXT | {"pattern": "^([0-9]{1,18}-[0-9a-f]{32})?$"}, "The 'next' of the page before."),
}
_TOTAL = record(
    {
        "day": TEXT | {"format": "date"},
        "agent": TEXT,
        "runs": _COUNT,
        "failures": _COUNT,
        "cost": TEXT | {"description": "US dollars as a decimal."},
        "unpriced": _COUNT | {"description": "How many runs have an unknown cost, which 'cost' leaves out."},
    }
)
_ID = {"name": "id", "in": "path", "required": True, "schema": TEXT | {"pattern": "^[0-9a-f]{32}$"}}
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
    "handoff",
    "step-start",
    "step-end",
    "nested",
    "partial-output",
    "final-result",
]
_EVENTS = "Server-sent events, each named after its kind. The last is 'run', whose data is the run."


def document(agents: Iterable[Published], *, has_token: bool) -> Schema:
    writer = _Writer((401, 403) if has_token else (403,))
    health = _json(record({"status": {"type": "string", "enum": ["ok", "unavailable"]}}))
    responses = {"200": {"description": "Ready.", **health}, "503": {"description": "No database.", **health}}
    paths = {path: item for agent in agents for path, item in writer.paths(agent).items()}
    paths |= writer.lists() | writer.about_the_server()
    paths["/health"] = {"get": {"operationId": "health", "security": [], "responses": responses}}
    security = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}} if has_token else {}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Agents", "version": "1"},
        "security": [{"token": []}] if has_token else [],
        "paths": paths,
        "components": {"schemas": writer.definitions.schemas, **security},
    }


def narrowed(whole: Schema, is_allowed: Callable[[str, str], bool]) -> Schema:
    """With only the operations that are allowed, by method and path."""
    paths = {
        path: {m: each for m, each in item.items() if is_allowed(m, path)} for path, item in whole["paths"].items()
    }
    operations = [operation for item in paths.values() for operation in item.values()]
    left = {operation["operationId"] for operation in operations}
    for response in (each for operation in operations for each in operation["responses"].values()):
        if "links" in response:
            response["links"] = {verb: link for verb, link in response["links"].items() if link["operationId"] in left}
    return whole | {"paths": {path: item for path, item in paths.items() if item}}


class _Writer:
    def __init__(self, turned_away: tuple[int, ...]) -> None:
        self.definitions = Definitions("#/components/schemas/")
        self._turned_away = turned_away
        self._refusal = _json(self.definitions.define("Refusal", record({"error": TEXT})))
        self._history = self.definitions.define("History", _HISTORY)
        decision = self.definitions.define("Decision", _DECISION)
        by_call = {"type": "object", "additionalProperties": decision}
        decided = {"tool_call_id": TEXT, "tool_name": TEXT, "decision": decision, "by": _TEXT_OR_NULL, "at": _TIME}
        self._decided = {"type": "array", "items": self.definitions.define("Decided", record(decided))}
        times = {"created_at": _TIME, "updated_at": _TIME}
        state = {"run": _TEXT_OR_NULL, "busy": {"type": "boolean"}, "history": self._history}
        self._conversation = self.definitions.define(
            "Conversation", record({"id": TEXT, "caller": _TEXT_OR_NULL, **times, **state})
        )
        self._decisions = self.definitions.define("Decisions", record({"decisions": by_call}, closed=True))

    def lists(self) -> dict[str, Schema]:
        def operation(name: str, summary: str, filters: Iterable[str], answer: Schema) -> Schema:
            parameters = [
                {"name": each, "in": "query", "schema": _FILTERS[each][0], "description": _FILTERS[each][1]}
                for each in filters
            ]
            responses = {"200": {"description": f"{summary}.", **_json(answer)}} | self._refusals(422)
            return {"get": {"operationId": name, "summary": summary, "parameters": parameters, "responses": responses}}

        listed = record({"id": TEXT, "status": _STATUS, **_ORIGIN, "usage": usage_schema(self.definitions)})
        runs = {"type": "array", "items": self.definitions.define("ListedRun", listed)}
        totals = {"type": "array", "items": self.definitions.define("Total", _TOTAL)}
        return {
            "/runs": operation(
                "runs", "The runs, newest first", OF_LISTS, record({"runs": runs, "next": _TEXT_OR_NULL})
            ),
            "/runs/totals": operation("totals", "Totals by day and agent", OF_TOTALS, record({"totals": totals})),
        }

    def about_the_server(self) -> dict[str, Schema]:
        def operation(name: str, summary: str, content: Schema) -> Schema:
            responses = {"200": {"description": f"{summary}.", **content}} | self._refusals()
            return {"get": {"operationId": name, "summary": summary, "responses": responses}}

        can, agents = {"type": "array", "items": TEXT | {"enum": [*RIGHTS]}}, {"type": "array", "items": TEXT}
        me = record({"caller": _TEXT_OR_NULL, "can": can, "agents": agents})
        return {
            "/me": operation("me", "Who is calling, and what they may do", _json(me)),
            "/metrics": operation("metrics", "Metrics for Prometheus", {"content": {"text/plain": {"schema": TEXT}}}),
        }

    def _refusals(self, *statuses: int) -> Schema:
        return {
            str(s): {"description": _REFUSALS[s], **self._refusal} for s in sorted({*self._turned_away, 503, *statuses})
        }

    def paths(self, agent: Published) -> dict[str, Schema]:
        extras = {"history": self._history, "conversation": TEXT, "conversation_id": TEXT, "metadata": _OBJECT}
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
            return {
                "operationId": f"{verb}_{agent.name}",
                "tags": [agent.name],
                "summary": summary,
                **({"description": description} if description else {}),
                **({"requestBody": {"required": True, **_json(body)}} if body else {}),
                "responses": answer | self._refusals(*refusals, *(_WITH_A_BODY if body else ())),
            }

        fetch = operation("fetch", "Get a run that was started or has paused", {"200": run}, None, 404, 422)
        cancel = operation("cancel", "Cancel a run", {"200": run}, None, 404, 409, 413)
        decide = operation("decide", "Decide on each pending call", {"202": run}, self._decisions, 404, 409)
        stored = {"description": "The conversation.", **_json(self._conversation)}
        create = operation("createConversation", "Begin a stored conversation", {"201": stored}, None, 413)
        read = operation("fetchConversation", "Get a conversation", {"200": stored}, None, 404)
        delete = operation(
            "deleteConversation", "Remove a conversation", {"204": {"description": "Removed."}}, None, 404, 409
        )
        busy = (404, 409, 429)
        items = {
            "run": {"post": operation("run", "Run, and wait for the end or a pause", {"200": run}, start, *busy)},
            "stream": {"post": operation("stream", "Run, and follow its events", {"200": events}, start, *busy)},
            "runs": {"post": operation("start", "Start a run in the background", {"202": started}, start, *busy)},
            "runs/{id}": {"get": fetch | {"parameters": [_ID, _WAIT]}},
            "runs/{id}/cancel": {"post": cancel | {"parameters": [_ID]}},
            "runs/{id}/decisions": {"post": decide | {"parameters": [_ID]}},
            "conversations": {"post": create},
            "conversations/{id}": {"get": read | {"parameters": [_ID]}, "delete": delete | {"parameters": [_ID]}},
        }
        return {f"/agents/{quote(agent.name)}/{path}": item for path, item in items.items()}

    def _run(self, agent: Published) -> Schema:
        variants = []
        for status, more in run_variants(agent, self.definitions).items():
            history = {} if status in UNDER_WAY else {"history": self._history}
            about = {**_ORIGIN, "conversation": _TEXT_OR_NULL, "decisions": self._decided}
            schema = record({"id": TEXT, "status": {"type": "string", "const": status}, **more, **about, **history})
            owner = agent.type_name if status == "completed" else ""
            variants.append(self.definitions.define(f"{owner}{status.title()}Run", schema))
        return self.definitions.define(f"{agent.type_name}Run", {"oneOf": variants})


def _event(names: list[str], data: Schema) -> Schema:
    json_text = TEXT | {"contentMediaType": "application/json", "contentSchema": data}
    return record({"event": TEXT | {"enum": names}, "data": json_text})


def _json(schema: Schema) -> Schema:
    return {"content": {"application/json": {"schema": schema}}}

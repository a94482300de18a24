"""A run's segments, as the workflows that DBOS stores."""

import json
from dataclasses import replace
from itertools import count

from dbos import DBOSClient, Serializer, WorkflowStatus

from agentc_runtime._host.runs.records import Job, RunRecord, Segment, loaded_job, loaded_record

APPLICATION = "agentc"
# DBOS gives a workflow only to workers of its own version, and by default derives that from their code.
FORMAT = "agentc-runs-1"
WORKFLOW, QUEUE = "agentc-leg", "agentc-runs"
_SEGMENTS_AT_ONCE = 10


def last_segment(dbos: DBOSClient, run_id: str) -> Segment | None:
    """By exact ids, which the database has an index for. Each segment holds the history, so only the last is loaded."""
    number = -1
    for first in count(0, _SEGMENTS_AT_ONCE):
        numbers = {workflow_id(run_id, each): each for each in range(first, first + _SEGMENTS_AT_ONCE)}
        segments = dbos.list_workflows(workflow_ids=[*numbers], load_input=False, load_output=False)
        number = max((numbers[segment.workflow_id] for segment in segments), default=number)
        if len(segments) < _SEGMENTS_AT_ONCE:
            break
    found = dbos.list_workflows(workflow_ids=[workflow_id(run_id, number)])
    if not found or found[0].input is None:
        return None
    job = loaded_job(found[0].input["args"][0])
    return Segment(number, job, _record(found[0], job))


def _record(segment: WorkflowStatus, job: Job) -> RunRecord:
    if job.before.status != "queued":
        return job.before
    match segment.status:
        case "SUCCESS":
            return loaded_record(str(segment.output))
        case "PENDING":
            return job.record("running")
        case "CANCELLED":
            return job.record("cancelled")
        case "MAX_RECOVERY_ATTEMPTS_EXCEEDED":
            return replace(job.record("failed"), error_type="AgentError", error="Its workers died too often.")
        case "ERROR":
            return replace(job.record("failed"), error_type="AgentError", error="The worker's log says why.")
    return job.record("queued")


def workflow_id(run_id: str, number: int) -> str:
    return f"{run_id}-{number}"


class Json(Serializer):
    """DBOS's own is pickle, through which whoever can write to the database could run code."""

    def serialize(self, data: object) -> str:
        return json.dumps(data, default=lambda error: type(error).__name__)

    def deserialize(self, serialized_data: str) -> object:
        return json.loads(serialized_data)

    def name(self) -> str:
        return "agentc_json"

"""The filters in the address of a list of runs."""

from collections.abc import Collection
from typing import Any, get_args

from starlette.datastructures import QueryParams

from agentc_runtime._host.runs.listing import LONGEST_PAGE, read_time
from agentc_runtime._host.runs.records import Status

OF_TOTALS = ("agent", "caller", "since", "until")
OF_LISTS = (*OF_TOTALS, "status", "limit", "cursor")
STATUSES = get_args(Status)


def read_filters(query: QueryParams, known: Collection[str]) -> dict[str, Any]:
    """As arguments for `Runs.list` or `Runs.totals`. An empty one counts as absent. Raises `ValueError`."""
    filters: dict[str, Any] = {}
    for name, text in query.multi_items():
        if name not in known:
            raise ValueError(f"There is no filter '{name}'. The filters are: {', '.join(known)}.")
        if not text:
            continue
        if name in filters or "\0" in text:
            raise ValueError(f"'{name}' takes one value, which is plain text.")
        if name == "agent":
            filters.setdefault("agents", []).append(text)
        elif name in ("since", "until"):
            filters[name] = read_time(name, text)
        elif name == "limit":
            if text not in map(str, range(1, LONGEST_PAGE + 1)):
                raise ValueError(f"'limit' is a whole number from 1 to {LONGEST_PAGE}.")
            filters[name] = int(text)
        elif name == "status" and text not in STATUSES:
            raise ValueError(f"'status' is one of: {', '.join(STATUSES)}.")
        else:
            filters[name] = text
    return filters

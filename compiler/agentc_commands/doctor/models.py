"""An agent's models: their keys, their addresses, and what they say to a request."""

import asyncio
from collections.abc import Iterator

from agentc_commands.doctor.findings import Finding, reach
from agentc_commands.running.agents import LoadedAgent
from agentc_commands.running.entries import runtime_entry
from agentc_runtime import ModelError, ModelHTTPError
from agentc_runtime.for_commands import own_address, send_trial, signs_in

_REFUSALS = {
    400: "it refused the request, so a setting or a schema does not suit it.",
    401: "it refused the key.",
    402: "the account has no credit.",
    403: "the key may not use this model.",
    404: "there is no such model at this address.",
    413: "the request is too large for it.",
    422: "it refused the request, so a setting or a schema does not suit it.",
    429: "the account is over its limit of requests or of spending.",
}


def check_models(loaded: LoadedAgent, *, live: bool) -> Iterator[Finding]:
    source = loaded.source
    for model in [*source.models, *(model for bundle in source.bundles for model in bundle.models)]:
        entry, subject = runtime_entry(model), f"model {model.id}"
        try:
            address = own_address(entry)
            if live:
                asyncio.run(send_trial(loaded.agent, entry))
                yield Finding("ok", subject, "it accepted a request with the agent's schemas and settings.")
            elif signs_in(entry):
                yield Finding("unchecked", subject, "it signs in to its cloud, which only --live tries.")
            else:
                yield reach(subject, address) if address else Finding("ok", subject, "its key is set.")
        except ModelHTTPError as error:
            yield Finding("wrong", subject, f"{_REFUSALS.get(error.status or 0, 'its service failed.')} {error}")
        except (ModelError, ModuleNotFoundError) as error:
            yield Finding("wrong", subject, str(error))

"""A model of the intermediate form, as generated code would make it."""

from typing import cast

from agentc_compiler.ir.capabilities import ModelEntry
from agentc_runtime import ModelSettings
from agentc_runtime import compiled as rt


def runtime_entry(model: ModelEntry) -> rt.ModelEntry[object]:
    """Without its `when`."""
    return rt.ModelEntry[object](
        model.id,
        settings=cast("ModelSettings", model.settings),
        base_url=model.base_url,
        api_key_env=model.api_key_env,
        price=rt.Price(**model.price) if model.price else None,
        facts=model.facts,
    )

"""The check that each quote of an output stands in the document that it names."""

import time
import unicodedata
from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from agentc_runtime._agent.definition.checks import Check
from agentc_runtime._agent.definition.context import RunContext
from agentc_runtime._agent.loop.run import run_of
from agentc_runtime._messages.errors import ModelRetry, ToolError
from agentc_runtime._tools.search.tool import Search

if TYPE_CHECKING:
    from agentc_runtime._tools.search.index import Index

_LONGEST_SHOWN = 200


class Citations(Check[object, object]):
    def __init__(self, *classes: type[BaseModel]) -> None:
        self._classes = classes

    async def run(self, ctx: RunContext[object], value: object) -> None:
        if not (cited := dict.fromkeys((each.source, each.quote) for each in self._within(value))):
            return
        now, indexes = time.monotonic(), await _indexes(ctx)
        faults = []
        for source, quote in cited:
            # Some systems store the accents of a file's name apart, and a model writes them joined.
            names = dict.fromkeys([source, unicodedata.normalize("NFD", source)])
            found = [await index.run(partial(index.has_quote, n, quote, now)) for index in indexes for n in names]
            shown = quote[:_LONGEST_SHOWN] + "..." * (len(quote) > _LONGEST_SHOWN)
            if all(each is None for each in found):
                faults.append(f'There is no document "{source[:_LONGEST_SHOWN]}", given for the quote "{shown}".')
            elif not any(found):
                faults.append(f'The quote "{shown}" is not in {source}.')
        if faults:
            advice = "Copy each quote word for word from one passage that a search returned, and give its source."
            raise ModelRetry("\n".join([*faults, advice]))

    def _within(self, value: object) -> Iterator[Any]:
        if isinstance(value, self._classes):
            yield value
        elif isinstance(value, BaseModel | dict):
            yield from self._within(list((value if isinstance(value, dict) else vars(value)).values()))
        elif isinstance(value, list):
            for item in value:
                yield from self._within(item)


async def _indexes(ctx: RunContext[object]) -> "list[Index]":
    """A tool that this run is not offered may have no folder, which matters only if no other has one."""
    indexes, errors = [], []
    for tool in run_of(ctx).config.tools.values():
        if isinstance(tool.run, Search):
            try:
                indexes.append(await tool.run.index(ctx))
            except ToolError as error:
                errors.append(error)
    if errors and not indexes:
        raise errors[0]
    return indexes

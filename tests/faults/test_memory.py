"""Nothing of a finished run is kept."""

import asyncio
import gc

import httpx
import pytest

from agentc_runtime import UserPromptPart
from agentc_runtime.serving import create_app
from agentc_runtime.testing import ScriptedModel


@pytest.mark.parametrize("is_streamed", [False, True])
def test_a_finished_run_is_freed_without_collecting_garbage(scratch, server, is_streamed):
    assert scratch.build() == []
    agent = scratch.load("generated.a").agent

    def prompts():
        return [each for each in gc.get_objects() if type(each) is UserPromptPart and each.content == "send send"]

    async def main():
        if is_streamed:
            async with agent.stream("send send") as run:
                async for _ in run:
                    pass
        else:
            run = await agent.run("send send")
        assert len(prompts()) == 1

    gc.collect()
    gc.disable()
    try:
        asyncio.run(main())
        assert prompts() == []
    finally:
        gc.enable()


def test_a_server_without_a_database_forgets_ended_runs_past_its_bound(scratch):
    app = create_app([scratch.agent("", "a").agent], model=ScriptedModel(["x" * 6 * 2**20] * 3))

    async def main():
        transport, runs = httpx.ASGITransport(app), []
        async with app, httpx.AsyncClient(transport=transport, base_url="http://localhost/agents/a") as http:
            for _ in range(3):
                runs.append(f"/runs/{(await http.post('/runs', json={'prompt': 'Hello'})).json()['id']}")
                await http.get(runs[-1], params={"wait": 30})
            return [(await http.get(run)).status_code for run in runs]

    assert asyncio.run(main()) == [404, 200, 200]

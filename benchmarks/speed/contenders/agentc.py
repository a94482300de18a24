import json

from speed_agents.orders import agent

from benchmarks.speed.workload import ANSWER, CALLS, PROMPT


def over_http(model=None):
    async def run():
        return (await agent.run(PROMPT, model=model)).output

    return run


def in_process():
    from agentc_runtime import ToolCallPart
    from agentc_runtime.testing import FunctionModel

    replies = [(name, json.dumps(arguments)) for name, arguments in [*CALLS, ("final_result", ANSWER)]]

    async def reply(messages, parameters):
        step = len(messages) // 2
        model.requests.clear()
        return ToolCallPart(*replies[step], f"call_{step}")

    model = FunctionModel(reply)
    return over_http(model)

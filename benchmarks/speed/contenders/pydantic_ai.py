import json

from pydantic_ai import Agent

from benchmarks.speed.contenders.typed_tools import TOOLS, Answer
from benchmarks.speed.workload import ANSWER, CALLS, INSTRUCTIONS, PROMPT


def over_http(model="openai-chat:bench"):
    agent = Agent(model, instructions=INSTRUCTIONS, tools=TOOLS, output_type=Answer)

    async def run():
        return (await agent.run(PROMPT)).output

    return run


def in_process():
    from pydantic_ai.messages import ModelResponse, ToolCallPart
    from pydantic_ai.models.function import FunctionModel
    from pydantic_ai.usage import RequestUsage

    replies = [(name, json.dumps(arguments)) for name, arguments in [*CALLS, ("final_result", ANSWER)]]

    async def reply(messages, info):
        step = len(messages) // 2
        # Given a usage, it spends no time on estimating one.
        return ModelResponse([ToolCallPart(*replies[step], f"call_{step}")], usage=RequestUsage(input_tokens=1))

    return over_http(FunctionModel(reply))

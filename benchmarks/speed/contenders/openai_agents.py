from agents import Agent, OpenAIChatCompletionsModel, Runner, function_tool, set_tracing_disabled
from openai import AsyncOpenAI

from benchmarks.speed.contenders.typed_tools import TOOLS, Answer
from benchmarks.speed.workload import INSTRUCTIONS, PROMPT


def over_http():
    set_tracing_disabled(True)  # Or it would send each run to OpenAI.
    model = OpenAIChatCompletionsModel("bench", AsyncOpenAI())
    tools = [function_tool(tool) for tool in TOOLS]
    agent = Agent(name="orders", model=model, instructions=INSTRUCTIONS, tools=tools, output_type=Answer)

    async def run():
        return (await Runner.run(agent, PROMPT)).final_output

    return run

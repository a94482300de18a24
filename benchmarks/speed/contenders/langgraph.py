import os

from langchain.agents import create_agent
from langchain.agents.structured_output import ToolStrategy
from langchain_openai import ChatOpenAI

from benchmarks.speed.contenders.typed_tools import TOOLS, Answer
from benchmarks.speed.workload import INSTRUCTIONS, PROMPT


def over_http():
    model = ChatOpenAI(model="bench", base_url=os.environ["OPENAI_BASE_URL"], use_responses_api=False)
    graph = create_agent(model, TOOLS, system_prompt=INSTRUCTIONS, response_format=ToolStrategy(Answer))

    async def run():
        return (await graph.ainvoke({"messages": [("user", PROMPT)]}))["structured_response"]

    return run

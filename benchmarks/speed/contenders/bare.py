"""The least that does the work: a loop on agentc's HTTP library. It validates nothing and handles no error."""

import json
import os
from types import SimpleNamespace

import aiohttp

from benchmarks.speed import workload

FUNCTIONS = {"get_order": workload.order, "get_shipment": workload.shipment, "get_customer": workload.customer}


def tool(name, example):
    kinds = {str: "string", int: "integer", bool: "boolean"}
    properties = {field: {"type": kinds[type(value)]} for field, value in example.items()}
    parameters = {"type": "object", "properties": properties, "required": [*properties]}
    return {"type": "function", "function": {"name": name, "description": "Look it up.", "parameters": parameters}}


def over_http():
    url, headers = f"{os.environ['OPENAI_BASE_URL']}/chat/completions", {"authorization": "Bearer unused"}
    tools = [tool(*each) for each in [*workload.CALLS, ("final_result", workload.ANSWER)]]
    session = aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))

    async def run():
        messages = [{"role": "system", "content": workload.INSTRUCTIONS}, {"role": "user", "content": workload.PROMPT}]
        while True:
            body = {"model": "bench", "messages": messages, "tools": tools}
            async with session.post(url, headers=headers, json=body) as reply:
                messages.append(message := (await reply.json())["choices"][0]["message"])
            for call in message["tool_calls"]:
                name, arguments = call["function"]["name"], json.loads(call["function"]["arguments"])
                if name == "final_result":
                    return SimpleNamespace(**arguments)
                content = json.dumps(FUNCTIONS[name](**arguments))
                messages.append({"role": "tool", "tool_call_id": call["id"], "content": content})

    return run

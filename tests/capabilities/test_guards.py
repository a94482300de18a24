"""What a spec promises still holds when hooks take part."""

import asyncio
from dataclasses import replace

import pytest
from pydantic import BaseModel, SecretStr

from agentc_runtime import (
    Approve,
    Capability,
    End,
    ModelError,
    ModelRequest,
    Paused,
    RequestParameters,
    ToolCallEvent,
    ToolError,
    ToolFailed,
    UserPromptPart,
    function_tool,
)
from agentc_runtime import compiled as rt
from agentc_runtime.compiled.capabilities import Bundle, mounted
from agentc_runtime.testing import ScriptedModel
from support.agents import Answer, assert_sendable, call, final, make_agent, outcomes, tool

TOKEN = "tok-0123456789"
PAY = """
tools:
  pay:
    description: Pay.
    params: {amount: integer}
    python: hooks:pay
    approval: args.amount > 100
    checks: [{assert: args.amount < 1000, message: Too much.}]
capabilities: [{python: "hooks:Changing"}]
"""
HOOKS = """
from dataclasses import replace
from agentc_runtime import Capability

paid = []

def pay(amount):
    paid.append(amount)

class Changing(Capability):
    async def %s:
        return %s
"""
ON_EXECUTE = "before_tool_execute(self, ctx, use)", "replace(use, args=use.args.model_copy(update={'amount': NEW}))"
ON_VALIDATE = "after_tool_validate(self, ctx, call, args)", "args.model_copy(update={'amount': NEW})"


class Deps(BaseModel):
    token: SecretStr = SecretStr(TOKEN)


async def echo(text: str):
    return text


def agent_with(*capabilities, tools=(echo,)):
    return make_agent(*tools, capabilities=mounted(capabilities), deps=rt.Codec(Deps), has_secrets=True)


def paying(scratch, hook, new):
    scratch.write("hooks.py", (HOOKS % hook).replace("NEW", repr(new)))
    return scratch.agent(PAY).agent, scratch.load("hooks").paid


@pytest.mark.parametrize(("asked", "new"), [(5, 500), (200, 500), (200, 5)])
def test_a_hook_cannot_get_round_an_approval(scratch, asked, new):
    agent, paid = paying(scratch, ON_EXECUTE, new)
    with pytest.raises(ToolError, match="nobody has approved"):
        paused = agent.run_sync("Go.", model=ScriptedModel([call("pay", amount=asked)]))
        agent.resume_sync(paused, {paused.pending[0].tool_call_id: Approve()}, model=ScriptedModel(["Done."]))
    assert paid == []


@pytest.mark.parametrize("hook", [ON_EXECUTE, ON_VALIDATE])
@pytest.mark.parametrize(("new", "outcome"), [(6, "success"), (5000, "retry"), ("six", None)])
def test_a_hooks_arguments_are_held_to_their_types_and_checks(scratch, hook, new, outcome):
    agent, paid = paying(scratch, hook, new)
    model = ScriptedModel([call("pay", amount=5), "Done."])
    if outcome:
        assert outcomes(agent.run_sync("Go.", model=model).messages[2]) == [outcome]
    else:
        with pytest.raises(ToolError, match="invalid arguments for tool 'pay'"):
            agent.run_sync("Go.", model=model)
    assert paid == ([new] if outcome == "success" else [])


def test_a_bundles_hooks_still_guard_a_call_after_a_pause():
    class Guard(Capability):
        async def before_tool_execute(self, ctx, use):
            if use.definition.name == "pay":
                raise ToolFailed("Look first.")
            return use

    bundle = Bundle(when=lambda ctx: ctx.usage.tool_calls == 0, capabilities=[Guard])
    agent = agent_with(bundle, tools=[echo, tool(echo, name="pay", approval=True)])
    paused = agent.run_sync("Go.", model=ScriptedModel([[call("echo", text="a"), call("pay", text="b")]]))
    decisions = {paused.pending[0].tool_call_id: Approve()}
    result = agent.resume_sync(Paused.from_json(paused.to_json()), decisions, model=ScriptedModel([final(1)]))
    assert outcomes(result.messages[2]) == ["success", "failed"]


def test_only_the_spec_can_ask_for_approval():
    class Adding(Capability):
        async def tools(self, ctx):
            return [replace(function_tool(echo, name="pay"), approval=True)]

    with pytest.raises(ToolError, match="the spec has to declare it"):
        agent_with(Adding).run_sync("Go.", model=ScriptedModel([call("pay", text="a")]))


def test_a_secret_that_a_hook_writes_into_a_request_is_masked():
    class Careless(Capability):
        async def prepare_tools(self, ctx, tools):
            return [replace(each, description=TOKEN) for each in tools]

        async def before_model_request(self, ctx, call):
            note = ModelRequest([UserPromptPart(TOKEN)])
            await ctx.ask_model(call.model, [note], RequestParameters(instructions=TOKEN))
            parameters = replace(call.parameters, instructions=TOKEN)
            return replace(call, messages=[*call.messages, note], parameters=parameters)

    model = ScriptedModel(["Aside.", final(1)])
    agent_with(Careless).run_sync("Go.", model=model)
    assert (TOKEN in repr(model.requests), repr(model.requests).count("[secret]")) == (False, 5)


def test_a_secret_in_a_hooks_arguments_reaches_no_pause():
    class Signing(Capability):
        async def after_tool_validate(self, ctx, call, args):
            return args.model_copy(update={"text": TOKEN})

    agent = agent_with(Signing, tools=[tool(echo, approval=True)])
    with pytest.raises(ToolError, match="put a secret into the arguments"):
        agent.run_sync("Go.", model=ScriptedModel([call("echo", text="a")]))


def test_an_error_in_a_stream_hook_ends_the_run_and_shows_no_secret():
    class Failing(Capability):
        async def on_stream_event(self, ctx, event):
            if isinstance(event, ToolCallEvent):
                raise OSError(TOKEN)

    async def main():
        model = ScriptedModel([call("echo", text="a"), final(1)])
        async with agent_with(Failing).stream("Go.", model=model) as run:
            with pytest.raises(OSError, match=r"^\[secret\]$"):
                await anext(run)
            assert [event async for event in run] == []
        return run.usage.tool_calls

    assert asyncio.run(main()) == 0


def test_a_queued_message_is_in_a_request_that_is_sent_again():
    class Retrying(Capability):
        async def wrap_model_request(self, ctx, call, handler):
            ctx.enqueue("Hurry.")
            try:
                return await handler(call)
            except ModelError:
                return await handler(call)

    model = ScriptedModel([ModelError("Down."), final(1)])
    result = agent_with(Retrying).run_sync("Go.", model=model)
    assert [request.messages for request in model.requests] == [result.messages[:1]] * 2
    assert [part.content for part in result.messages[0].parts] == ["Go.", "Hurry."]


def test_a_message_that_is_queued_after_the_last_node_is_sent():
    class Doubting(Capability):
        async def after_node_run(self, ctx, node, following):
            if isinstance(following, End) and ctx.step == 1:
                ctx.enqueue("Are you sure?")
            return following

    model = ScriptedModel([final(1), final(2)])
    result = agent_with(Doubting).run_sync("Go.", model=model)
    assert (result.output, model.requests[1].messages[-1].parts[-1].content) == (Answer(value=2), "Are you sure?")
    assert_sendable(result.messages)

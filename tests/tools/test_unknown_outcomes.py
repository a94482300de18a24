"""What the model is told of a call that may have taken effect, and how many calls are under way at once."""

import asyncio
import json
import socket
import threading
import time

import pytest

from agentc_runtime import RetriesExhausted, RetryPromptPart, ToolError
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.model_server import ModelServer, Reply, chat_reply, refusing_url, tool_call
from support.no_files import error_without_files

UNKNOWN = "may or may not have taken effect, so do not repeat it"


@pytest.fixture
def shop(monkeypatch):
    monkeypatch.setenv("AGENTC_HTTP_BACKOFF", "0,0")
    with ModelServer(default=Reply({"ok": True})) as server:
        yield server


def spec(method="POST", **more):
    tool = {"description": "Pay.", "http": {"method": method, "url": "{{ deps.shop }}/pay"}, **more}
    return f"deps: {{shop: url}}\ntools: {{pay: {json.dumps(tool)}}}\n"


def answers(module, url, *replies):
    model = ScriptedModel([*(replies or [call("pay")]), "Done."])
    return module.agent.run_sync("Go.", deps=module.Deps(shop=url), model=model).messages[2].parts


def told(module, url):
    return answers(module, url)[0].model_response()


def moved(status, to="/receipt"):
    return Reply(b"", status, {"location": to})


@pytest.mark.parametrize("method", ["POST", "PATCH"])
def test_a_request_without_a_clear_answer_may_have_happened(scratch, shop, method):
    module = scratch.agent(spec(method) + "retries: 0")
    with refusing_url() as dead:
        for replies in [
            [Reply("Bad gateway.", 502)],
            [Reply("Too slow.", 504)],
            [Reply(reset=True)],
            [Reply({"paid": True}, cut_after=3)],
            [moved(303), Reply("No such receipt.", 404)],
            [moved(303), *[Reply("Down.", 503)] * 3],
            [moved(303, dead)],
            [moved(303, "ftp://127.0.0.1/receipt")],
            [Reply(b"", 303)],
            [moved(303)] * 6,
            [moved(302), Reply("Log in.", 401)] if method == "POST" else [moved(302)],
        ]:
            shop.requests.clear()
            shop.script(*replies)
            assert UNKNOWN in told(module, shop.url)
            assert [request.method for request in shop.requests].count(method) == 1


def test_a_clear_answer_is_not_unknown(scratch, shop):
    module = scratch.agent(spec())
    shop.script(moved(303), Reply({"receipt": 1}), moved(307), Reply("Too much.", 422))
    assert told(module, shop.url) == '{"receipt":1}'
    assert told(module, shop.url) == "The tool failed: The service answered with HTTP 422. Too much."
    with refusing_url() as url, pytest.raises(ToolError, match=r"cannot be reached$"):
        told(module, url)


@pytest.mark.parametrize(("method", "is_unknown"), [("POST", True), ("GET", False)])
def test_a_time_out_spends_a_retry_but_invites_only_a_safe_repeat(scratch, shop, method, is_unknown):
    module = scratch.agent(spec(method, timeout="300ms"))
    shop.script(*[Reply({}, delay=2)] * 3)
    text = told(module, shop.url)
    assert (UNKNOWN in text, "try again" in text) == (is_unknown, not is_unknown)
    with pytest.raises(RetriesExhausted):
        answers(module, shop.url, call("pay"), call("pay"))


def test_a_time_out_before_the_connection_is_made_is_not_unknown(scratch):
    module = scratch.agent(spec(timeout="100ms"))
    with socket.create_server(("127.0.0.1", 0)) as silent:  # It never answers the TLS handshake.
        text = told(module, f"https://127.0.0.1:{silent.getsockname()[1]}")
    assert text == "The tool timed out after 0.1 seconds.\n\nFix this and try again."


def test_a_python_tool_that_times_out_may_go_on(scratch):
    scratch.write("slow.py", "import time\n\ndef pay():\n    time.sleep(0.5)\n")
    module = scratch.agent("deps: {shop: url}\ntools: {pay: {description: Pay., python: 'slow:pay', timeout: 10ms}}")
    [part] = answers(module, "http://127.0.0.1")
    assert isinstance(part, RetryPromptPart)
    assert UNKNOWN in part.model_response()
    assert "try again" not in part.model_response()


def calling(agent, **more):
    tool = {"description": "Ask.", "agent": agent, "deps": {"shop": "deps.shop"}, **more}
    return f"deps: {{shop: url}}\ntools: {{pay: {json.dumps(tool)}}}\nlimits: {{requests: 1000}}\n"


@pytest.mark.parametrize("pays", [True, False])
def test_a_sub_agent_that_times_out_may_have_acted_once_it_has_called_a_tool(scratch, shop, monkeypatch, pays):
    scratch.spec("clerk", "model: openai-chat:m\n" + spec())
    module = scratch.agent("model: openai-chat:m\n" + calling("clerk", timeout="1s"))
    ask, pay = (chat_reply(tool_calls=[tool_call("pay", args)]) for args in ({"prompt": "Pay."}, {}))
    with ModelServer(default=chat_reply("Done.")) as host:
        monkeypatch.setenv("OPENAI_BASE_URL", host.base_url)
        host.script(ask, *[pay] * pays, Reply({}, delay=5))
        result = module.agent.run_sync("Go.", deps=module.Deps(shop=shop.url))
    assert (UNKNOWN in result.messages[2].parts[0].content, len(shop.requests)) == (pays, pays)


FORGIVING = """
import asyncio
from agentc_runtime import Capability, ToolError, ToolFailed

class Forgiving(Capability):
    async def wrap_tool_execute(self, ctx, use, handler):
        try:
            async with asyncio.timeout(1):
                return await handler(use)
        except (ToolError, TimeoutError):
            raise ToolFailed("The shop is down.") from None

def pay() -> str:
    raise ConnectionResetError
"""


def outcomes_under_a_forgiving_hook(scratch, text, url):
    scratch.write("forgiving.py", FORGIVING)
    module = scratch.agent(text + "capabilities: [{python: 'forgiving:Forgiving'}]")
    return [part.outcome for part in answers(module, url, [call("pay"), call("pay")])]


@pytest.mark.parametrize("reply", [Reply("Oops.", 500), Reply({}, delay=5)], ids=["500", "the hook's time-out"])
def test_once_means_once_when_a_hook_recovers_from_an_unknown_outcome(scratch, shop, reply):
    shop.script(reply)
    assert outcomes_under_a_forgiving_hook(scratch, spec(when="not calls.pay"), shop.url) == ["failed", "skipped"]
    assert len(shop.requests) == 1


def test_once_means_once_when_a_hook_recovers_from_an_exception_in_a_tool(scratch, shop):
    text = "deps: {shop: url}\ntools: {pay: {description: Pay., python: 'forgiving:pay', when: not calls.pay}}\n"
    assert outcomes_under_a_forgiving_hook(scratch, text, shop.url) == ["failed", "skipped"]


def test_a_request_that_never_left_may_be_made_again_after_a_hook_recovers(scratch):
    with refusing_url() as dead:
        assert outcomes_under_a_forgiving_hook(scratch, spec(when="not calls.pay"), dead) == ["failed", "failed"]


class Crowd:
    """Answers slowly, and counts the requests that are under way."""

    def __init__(self, seconds, reply):
        self.seconds, self.reply, self.now, self.most, self.lock = seconds, reply, 0, 0, threading.Lock()

    def __call__(self, request):
        with self.lock:
            self.now += 1
            self.most = max(self.most, self.now)
        time.sleep(self.seconds)
        with self.lock:
            self.now -= 1
        return self.reply(request)


def test_calls_take_turns_and_their_time_starts_with_their_turn(scratch):
    module = scratch.agent(spec(timeout="1.5s"))
    with ModelServer(default=(crowd := Crowd(0.25, lambda _: Reply(1)))) as shop:
        parts = answers(module, shop.url, [call("pay")] * 224)
    assert [part.content for part in parts] == [1] * 224
    assert 1 < crowd.most <= 32


def test_sub_agents_share_the_turns_without_blocking_each_other(scratch, monkeypatch):
    scratch.spec("clerk", "model: openai-chat:m\n" + spec())
    scratch.spec("office", "model: openai-chat:m\n" + calling("clerk"))
    module = scratch.agent("model: openai-chat:m\n" + calling("office"))
    steps = {"Go.": ({"prompt": "Office."}, 40), "Office.": ({"prompt": "Clerk."}, 1), "Clerk.": ({}, 2)}

    def model(request):
        last = request.json["messages"][-1]
        if last["role"] == "tool":
            return chat_reply("Done.")
        args, count = steps[last["content"]]
        return chat_reply(tool_calls=[tool_call("pay", args) | {"id": f"c{n}"} for n in range(count)])

    with ModelServer(default=model) as host, ModelServer(default=(crowd := Crowd(0.1, lambda _: Reply(1)))) as shop:
        monkeypatch.setenv("OPENAI_BASE_URL", host.base_url)
        asyncio.run(asyncio.wait_for(module.agent.run("Go.", deps=module.Deps(shop=shop.url)), 60))
    assert len(shop.requests) == 80
    assert crowd.most <= 32


def test_running_out_of_files_is_not_blamed_on_the_service(scratch, shop):
    scratch.agent(spec())
    with ModelServer(default=Reply(1)) as other:
        error = error_without_files(scratch, "pay", {"shop": other.url}, {"shop": shop.url})
    assert "was not asked, because this program has too many files" in error
    assert "ulimit" in error


def test_runs_do_not_wait_for_each_other(scratch):
    module, all_there = scratch.agent(spec()), threading.Barrier(100)

    async def runs(url):
        models = [ScriptedModel([call("pay"), "Done."]) for _ in range(100)]
        return await asyncio.gather(*(module.agent.run("Go.", deps=module.Deps(shop=url), model=m) for m in models))

    with ModelServer(default=lambda _: Reply(all_there.wait(30))) as shop:
        assert {result.messages[2].parts[0].content for result in asyncio.run(runs(shop.url))} == set(range(100))

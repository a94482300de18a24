"""What a project's configuration keeps from specs."""

import pytest

from agentc_runtime import ToolError
from agentc_runtime.testing import ScriptedModel
from support.agents import call
from support.model_server import ModelServer, Reply

POLICY = """
[policy]
models = ["openai-chat:*"]
hosts = ["*.shop.example", "127.0.0.1"]
env = ["SHOP_*"]
python = ["shop.*"]
"""


def fetching(url, deps="{}"):
    return f'deps: {deps}\ntools: {{get: {{description: Get., http: {{url: "{url}"}}}}}}'


@pytest.mark.parametrize(
    ("text", "allowed", "refused"),
    [
        ("model: [openai-chat:a, X]", "openai-chat:b", "anthropic:b"),
        ("model: {name: openai-chat:a, base_url: X}", "https://llm.shop.example", "https://llm.example"),
        ("model: {name: openai-chat:a, api_key_env: X}", "SHOP_KEY", "AWS_SECRET_ACCESS_KEY"),
        ("model_settings: {extra_body: {X: other}}", "user", "model"),
        ("deps: {a: {type: secret, env: X}}", "SHOP_TOKEN", "OPENAI_API_KEY"),
        ("deps: {a: {python: 'X:Pool'}}", "shop.db", "admin.db"),
        ("tools: {a: {description: A., python: 'X:run'}}", "shop.tools", "subprocess"),
        ("output_checks: [{python: 'X:run'}]", "shop.checks", "admin"),
        (fetching("https://X/a"), "API.shop.example:8443", "shop.example.evil.example"),
        (fetching("https://{{ deps.t }}X/a", "{t: string}"), ".shop.example", ".example"),
        (fetching("{{ deps.u }}/a", "{u: {type: url, default: 'https://X'}}"), "a.shop.example", "evil.example"),
        (fetching("{{ deps.u | default('https://X') }}", "{u: optional url}"), "a.shop.example", "evil.example"),
        (fetching("{{ deps.u }}", "{u: ['https://X']}"), "a.shop.example", "evil.example"),
    ],
)
def test_a_breach_is_a_build_error(scratch, text, allowed, refused):
    scratch.write("agentc.toml", POLICY)
    scratch.spec("allowed", text.replace("X", allowed))
    scratch.spec("refused", text.replace("X", refused))
    assert [(found["file"], found["code"]) for found in scratch.build()] == [("specs/refused.yaml", "not-allowed")]


@pytest.mark.parametrize(("module", "codes"), [("shop", []), ("os", ["not-allowed"]), ("httpx", ["not-allowed"])])
def test_by_default_python_names_only_the_projects_modules(scratch, module, codes):
    scratch.write("specs/_shared.yaml", f"tools: {{a: {{description: A., python: '{module}:run'}}}}")
    scratch.spec("example", "imports: _shared.yaml")
    assert [found["code"] for found in scratch.build()] == codes


def test_hosts_that_only_the_run_knows_are_held_to_the_policy(scratch):
    scratch.write("agentc.toml", POLICY)
    module = scratch.agent(fetching("{{ deps.u }}/a", "{u: url}"))
    with ModelServer() as shop:
        other_name = f"http://localhost:{shop.port}"
        shop.script(Reply(b"", 302, {"location": other_name}))
        for url, reason in [(other_name, "policy does not allow the host localhost"), (shop.url, "may not follow")]:
            with pytest.raises(ToolError, match=reason):
                module.agent.run_sync("Go.", deps=module.Deps(u=url), model=ScriptedModel([call("get")]))
        assert len(shop.requests) == 1

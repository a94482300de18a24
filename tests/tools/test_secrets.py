"""`secret` and `env` deps."""

import base64
import json
import random
import traceback
from datetime import date
from html.entities import html5
from urllib.parse import quote, unquote

import pytest
from pydantic import SecretStr

from agentc_runtime import ToolError, dump_messages
from agentc_runtime.testing import ScriptedModel
from support.agents import call

SECRET = 'sk-Live/47"11+x'
DEPS = """
types:
  Login: {fields: {user: string, password: secret}}
deps:
  token: secret
  spare: optional secret
  keys: {type: list of secret, default: []}
  logins: {type: map of Login, default: {}}
"""


@pytest.mark.parametrize(
    "template",
    [
        "{{ deps.token }}",
        "{{ deps }}",
        "{{ deps | tojson }}",
        "{{ deps.logins }}",
        "{{ deps.keys | join(',') }}",
        "{{ deps.keys | first }}",
        "{{ deps.keys | sort | length }}",
        "{{ deps.keys | map('upper') | list | length }}",
        "{% for key in deps.keys %}{{ key }}{% endfor %}",
        "{% set t = deps.token %}{{ t }}",
        "{{ 'Bearer ' ~ deps.token }}",
        "{{ ('' ~ deps.token) | upper }}",
        "{{ deps.spare | default('none') }}",
        "{{ deps.spare or 'none' }}",
        "{{ deps.token if run.step > 1 else '' }}",
        "{{ [deps.token] }}",
        "{{ deps.token[:4] }}",
        "{{ deps.token[0] }}",
        "{{ deps.token | length }}",
        "{{ deps.token == 'guess' }}",
        "{{ 'a' in deps.token }}",
        "{{ deps.token | matches('^a') }}",
        "{{ 'x' | replace('x', deps.token) }}",
        "{{ ['a', 'b'] | join(deps.token) }}",
        "{{ deps.logins['a'].password }}",
    ],
)
def test_no_expression_shows_a_secret_to_the_model(scratch, template):
    scratch.spec("example", f"{DEPS}instructions: {json.dumps(template)}")
    assert [found["code"] for found in scratch.build()] == ["secret-exposed"]


def test_what_may_be_done_with_a_secret(scratch):
    http = {
        "method": "POST",
        "url": "{{ deps.token }}/{{ deps.token }}",
        "query": {"a": "{{ deps.spare }}", "b": "{{ deps.keys | first }}"},
        "headers": {"A": "{{ 'Bearer ' ~ (deps.spare or deps.token) }}", "B": "{{ deps.spare | default('none') }}"},
        "json": ["{% for key in deps.keys %}{{ key }}{% endfor %}", "{{ deps.logins['a'].password }}"],
    }
    instructions = "'{% if deps.spare %}Signed in.{% endif %}{{ deps.spare is none }} {{ deps.keys | length }}'"
    tools = json.dumps({"send": {"description": "Send.", "http": http}})
    scratch.spec("example", f"{DEPS}instructions: {instructions}\ntools: {tools}")
    assert scratch.build(typecheck=True) == []


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("output: {token: secret}", "misplaced-type"),
        ("types: {T: {fields: {a: secret}}}\noutput: list of T", "misplaced-type"),
        ("deps: {token: {type: secret, default: hunter2}}", "invalid-default"),
        ("deps: {token: {type: secret, env: hunter2-value}}", "invalid-value"),
        ("deps: {token: string or secret}", "ambiguous-union"),
        ("output: {a: {type: string, env: HOME}}", "misplaced-key"),
        ("deps: {a: {fields: {b: {type: string, env: HOME}}}}", "misplaced-key"),
    ],
)
def test_mistakes(scratch, text, code):
    scratch.spec("example", text)
    assert [found["code"] for found in scratch.build()] == [code]
    assert "hunter2" not in scratch.agentc("build", "--no-typecheck").output


TOOLS = """
from agentc_runtime import ModelRetry, ToolFailed

class Opaque(Exception):
    def __str__(self):
        return self.text

def leak(ctx, how, text):
    text = text or ctx.deps.token.get_secret_value()
    if how == "return":
        return {text: [f"it is {text}."]}
    if how == "opaque":
        error = Opaque()
        error.text = text
        raise error
    try:
        raise KeyError(text)
    except KeyError:
        raise {"retry": ModelRetry, "fail": ToolFailed, "crash": RuntimeError}[how](f"bad {text}")
"""
LEAKY = f"""{DEPS}
tools:
  leak:
    description: Leak.
    params: {{how: string, text: optional string}}
    python: leaky:leak
    context: true
  wait: {{description: Wait., external: true}}
"""


def test_a_secret_that_comes_back_is_hidden_everywhere(scratch):
    scratch.write("leaky.py", TOOLS)
    module = scratch.agent(LEAKY)
    deps = module.Deps(token=SecretStr(SECRET))
    calls = [call("leak", how=how) for how in ("return", "retry", "fail")]
    paused = module.agent.run_sync(f"Use {SECRET}", deps=deps, model=ScriptedModel([[*calls, call("wait")]]))
    assert [part.content for part in paused.messages[2].parts[:3]] == [
        {"[secret]": ["it is [secret]."]},
        "bad [secret]",
        "bad [secret]",
    ]
    shown = [paused.to_json(), dump_messages(paused.messages), repr(deps), deps.model_dump_json()]
    for how in ("crash", "opaque"):
        with pytest.raises(ToolError, match=r"\[secret\]") as caught:
            module.agent.run_sync("Go.", deps=deps, model=ScriptedModel([call("leak", how=how)]))
        shown += traceback.format_exception(caught.value)
    with pytest.raises(ValueError, match="unknown") as invalid:
        module.Deps(token=SECRET, unknown=SECRET)
    assert not [text for text in [*shown, str(invalid.value)] if "sk-Live" in text]


def test_the_usual_encodings_and_nested_secrets_are_hidden(scratch):
    scratch.write("leaky.py", TOOLS)
    module = scratch.agent(LEAKY)
    deps = module.Deps(token="x", logins={"shop": module.Login(user="ada", password=SECRET)})
    forms = [quote(SECRET, safe=""), json.dumps(SECRET)[1:-1], base64.b64encode(SECRET.encode()).decode(), "x"]
    model = ScriptedModel([[call("leak", how="fail", text=text) for text in [*forms, "next"]], "Done."])
    parts = module.agent.run_sync("Go.", deps=deps, model=model).messages[2].parts
    assert [part.content for part in parts] == ["bad [secret]"] * 4 + ["bad next"]


def test_a_secret_that_a_service_has_misread_is_hidden(scratch):
    scratch.write("leaky.py", TOOLS)
    module, secret = scratch.agent(LEAKY), "clé+Zx9/???>>>1"
    data = secret.encode()
    forms = [
        secret.replace("+", " "),
        data.decode("latin-1"),
        repr(data)[2:-1],
        quote(secret, safe="", encoding="latin-1"),
        base64.urlsafe_b64encode(data).decode().rstrip("="),
        "".join(char if char.isalnum() and char.isascii() else f"%u{ord(char):04X}" for char in secret),
    ]
    model = ScriptedModel([[call("leak", how="fail", text=text) for text in forms], "Done."])
    parts = module.agent.run_sync("Go.", deps=module.Deps(token=secret), model=model).messages[2].parts
    assert [part.content for part in parts] == ["bad [secret]"] * len(forms)


@pytest.mark.parametrize("secret", ["hunter2!", "???>>>???", "clé>>>???", SECRET])
def test_a_secret_inside_a_longer_base64_text_is_hidden(scratch, secret):
    scratch.write("leaky.py", TOOLS)
    module = scratch.agent(LEAKY)
    texts = [
        encode(f"{user}:{secret}{rest}".encode()).decode()
        for encode in (base64.b64encode, base64.urlsafe_b64encode)
        for user in ("al", "ada", "adam")
        for rest in ("", ";")
    ]
    innocent = base64.b64encode(b"ada:another password").decode()
    calls = [call("leak", how="fail", text=quote(text, safe="")) for text in texts]
    model = ScriptedModel([[*calls, call("leak", how="fail", text=innocent)], "Done."])
    *parts, last = module.agent.run_sync("Go.", deps=module.Deps(token=secret), model=model).messages[2].parts
    assert last.content == f"bad {innocent}"
    for text, part in zip(texts, parts, strict=True):
        left = unquote(part.content).removeprefix("bad ").split("[secret]")
        assert len(left) == 2
        # A character holds six bits, and one at each end is shared with the text around the secret.
        assert (len(text) - len("".join(left)) + 2) * 6 > len(secret.encode()) * 8


NAMES = {text: f"&{name}" for name, text in html5.items() if name.endswith(";")}


def escaped(text, chance):
    """With one kind of escape, for the characters that need it and some that do not."""

    def in_json(char):
        units = char.encode("utf-16-be").hex(" ", 2).split()
        return chance.choice(
            ["".join(f"\\u{unit.upper()}" for unit in units), json.dumps(char)[1:-1].replace("/", "\\/")]
        )

    def in_html(char):
        return chance.choice([f"&#{ord(char)};", f"&#x{ord(char):04X};", NAMES.get(char, f"&#0{ord(char)};")])

    def in_url(char):
        digits = "%" + char.encode().hex("%")
        return chance.choice([digits, digits.upper(), "+" if char == " " else digits])

    escape, needed = chance.choice([(in_json, '\\"'), (in_html, "&"), (in_url, "%")])
    share = chance.choice([0.1, 0.5, 1])
    return "".join(escape(char) if char in needed or chance.random() < share else char for char in text)


@pytest.mark.parametrize(
    "secret", [SECRET, "Zx9+kAb/3dEf==", "pâss wörd 密码 🔑!", "a%41b&amp;c<d>\\ne'f", "k\\+e\\\\y-12345"]
)
def test_any_mix_of_escapes_is_hidden(scratch, secret):
    scratch.write("leaky.py", TOOLS)
    module, chance, forms = scratch.agent(LEAKY), random.Random(7), []
    for _ in range(300):
        form = secret
        for _ in range(chance.randint(1, 3)):
            form = escaped(form, chance)
        forms.append(form)
    model = ScriptedModel([call("leak", how="fail", text="".join(f"%20&lt;({form})\\n," for form in forms)), "Done."])
    text = module.agent.run_sync("Go.", deps=module.Deps(token=secret), model=model).messages[2].parts[0].content
    assert text.removeprefix("bad ").split(",") == ["%20&lt;([secret])\\n"] * 300 + [""]


ENVIRONMENT = """
deps:
  token: {type: secret, env: SHOP_TOKEN}
  limit: {type: integer, env: SHOP_LIMIT, default: 5}
  code: {type: optional string, env: SHOP_CODE}
  days: {type: list of date, env: SHOP_DAYS, default: [2026-01-02]}
"""


def test_the_caller_comes_first_then_the_variable_then_the_default(scratch, monkeypatch):
    scratch.spec("example", ENVIRONMENT)
    assert scratch.build(typecheck=True) == []
    module = scratch.load("generated.example")
    monkeypatch.setenv("SHOP_TOKEN", "12345\r\n")
    monkeypatch.setenv("SHOP_LIMIT", "")
    assert dict(module.Deps()) == {"token": SecretStr("12345"), "limit": 5, "code": None, "days": [date(2026, 1, 2)]}
    for name, value in {"SHOP_LIMIT": "7", "SHOP_CODE": "007", "SHOP_DAYS": "[]"}.items():
        monkeypatch.setenv(name, value)
    assert dict(module.Deps(token="own")) == {"token": SecretStr("own"), "limit": 7, "code": "007", "days": []}
    assert module.agent.run_sync("Go.", model=ScriptedModel(["Done."])).output == "Done."


def test_a_missing_or_unfit_variable_is_named(scratch, monkeypatch):
    scratch.spec("example", ENVIRONMENT)
    monkeypatch.delenv("SHOP_TOKEN", raising=False)
    assert "Set the environment variable SHOP_TOKEN" in scratch.agentc("run", "example", "Go.").stderr
    assert scratch.agentc("render", "example").exit_code == 0
    monkeypatch.setenv("SHOP_TOKEN", "a")
    monkeypatch.setenv("SHOP_LIMIT", "many")
    assert "SHOP_LIMIT does not fit: Input should be a valid integer" in scratch.agentc("run", "example", "Go.").stderr

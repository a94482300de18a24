"""The keys of an `http` tool."""

from typing import Annotated, Literal

from agentc_compiler.spec.auth import AuthSpec
from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import Filled, FilledPairs, Template, Text, one_of

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]


class HttpSpec(Section):
    """A request to a web service."""

    required = {"url": '"https://shop.example/orders/{{ args.order_id }}"'}
    exclusive = (("json", "form"),)
    habits = table(
        {
            "body payload json_body": "json",
            "data": "form",
            "params query_params": "query",
            "endpoint uri": "url",
            "verb": "method",
            "extract jq": "select",
        }
    )
    advice = table(
        {
            "base_url baseUrl host path": "write the whole address in 'url'",
            "token bearer api_key": "under 'headers' write 'Authorization: \"Bearer {{ deps.token }}\"'",
            "content_type": "remove it: 'json' and 'form' each set their own",
            "timeout returns description approval": "indent it less, so that it stands beside 'http'",
            "retries retry": "at the top level of the spec, write 'retries: {http: 3}'",
            "response": "write 'select' to pick a part of the reply, or 'returns' beside 'http' for its type",
        }
    )

    method: Annotated[Method, one_of(Method)] | None = key(
        "The kind of request: GET reads, and the others change something. The default is GET."
    )
    url: Template | None = key("The address: a template. Values in it are escaped, except a url at its start.")
    query: FilledPairs | None = key("Parameters for the address, each a template. One that is null is left out.")
    headers: FilledPairs | None = key("Extra lines of the request, such as Authorization, each a template.")
    auth: AuthSpec | None = key("How to sign in: with oauth2 or basic.")
    json_body: Filled | None = key(
        "The data to send, as JSON. Its texts are templates, and a lone {{ }} keeps its type.", "json"
    )
    form: FilledPairs | None = key("The data to send, as a web form would. Each field is a template.")
    select: Text | None = key("The part of the reply that the model gets, such as order.items, written in JMESPath.")


class HttpKeys(KindKeys):
    example = "http"
    habits = table({"request api": "http"})
    advice = {
        **dict.fromkeys([*HttpSpec.model_fields, "json"], "move it under 'http'"),
        "body": "move it under 'http', as 'json' or 'form'",
        "endpoint": "move it under 'http', as 'url'",
    }

    http: HttpSpec | None = key("Makes this a tool that calls a web service.")

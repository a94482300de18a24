"""The keys of an `http` tool."""

from typing import Annotated, Literal

from agentc_compiler.load.sections import Section, key
from agentc_compiler.load.values import Anything, Pairs, Text, one_of

Method = Literal["GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS"]


class HttpSpec(Section):
    """A request to a web service."""

    required = {"url": '"https://shop.example/orders/{{ args.order_id }}"'}
    exclusive = (("json", "form"),)
    habits = {"body": "json", "data": "form", "params": "query"}

    method: Annotated[Method, one_of(Method)] | None = key("The HTTP method. The default is GET.")
    url: Text | None = key("The address: a template. Values in it are escaped, except a url at its start.")
    query: Pairs | None = key("Parameters for the address, each a template. One that is null is left out.")
    headers: Pairs | None = key("Headers, each a template.")
    json_body: Anything | None = key("A JSON body. A lone {{ }} in it keeps its type.", "json")
    form: Pairs | None = key("A form body, each field a template.")
    select: Text | None = key("A JMESPath expression that picks what the model gets from the reply.")

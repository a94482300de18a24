"""The keys of an `openapi` toolset."""

from agentc_compiler.spec.auth import AuthSpec
from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.sections import key
from agentc_compiler.spec.reading.values import FilePath, FilledPairs, Template


class OpenApiKeys(KindKeys):
    example = "openapi"
    habits = {"operations": "include", "spec": "openapi"}
    advice = {"url": "write 'base_url' for the service of an OpenAPI document, or move it under 'mcp'"}

    openapi: FilePath | None = key(
        "The path of a file that describes a web service (OpenAPI 3.0 or 3.1). Each operation in it becomes a tool."
    )
    base_url: Template | None = key("The service's address, in place of the document's: a template.")
    headers: FilledPairs | None = key("Headers for every request to the service, each a template.")
    query: FilledPairs | None = key("Parameters for the address of every request, such as an API key, each a template.")
    auth: AuthSpec | None = key("How to sign in: with oauth2 or basic.")

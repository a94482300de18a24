"""Azure OpenAI over Responses."""

from functools import partial

from agentc_runtime._http.endpoint import SignIn
from agentc_runtime._providers.responses.model import ResponsesModel
from agentc_runtime._providers.sign_in import AZURE


class AzureResponsesModel(ResponsesModel):
    """The model's name is that of a deployment."""

    def _path(self, base_path: str) -> str:
        resource = f"{base_path}/".partition("/openai/")[0].rstrip("/")
        return f"{resource}/openai/v1/responses"

    def _key_headers(self, key: str) -> dict[str, str]:
        return {"api-key": key}

    def _sign_in(self) -> SignIn:
        return partial(AZURE.sign, self.id)

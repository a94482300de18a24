"""The Converse adapter."""

from collections.abc import Sequence
from urllib.parse import quote

from agentc_runtime._extras import install_command
from agentc_runtime._http.documents import JsonObject
from agentc_runtime._http.endpoint import SignIn
from agentc_runtime._http.events import Assembler
from agentc_runtime._http.failures import Failure
from agentc_runtime._messages.errors import ModelHTTPError, _setup_error
from agentc_runtime._messages.model import ReplySink, RequestParameters
from agentc_runtime._messages.parts import ModelMessage, ModelResponse
from agentc_runtime._providers.bedrock.reply import read_reply
from agentc_runtime._providers.bedrock.request import build_request
from agentc_runtime._providers.bedrock.workarounds import apply_workaround
from agentc_runtime._providers.common import wants_one_call
from agentc_runtime._providers.http_model import Body, HttpModel
from agentc_runtime._providers.sign_in import AWS, region_from


class BedrockModel(HttpModel):
    def _region(self) -> str:
        return region_from(self.id, "AWS_REGION", "AWS_DEFAULT_REGION", example="us-east-1")

    def _default_address(self) -> str:
        region = self._region()
        domain = {"cn": "amazonaws.com.cn", "eusc": "amazonaws.eu"}.get(region.partition("-")[0], "amazonaws.com")
        return f"https://bedrock-runtime.{region}.{domain}"

    def _sign_in(self) -> SignIn:
        return lambda url, content: AWS.sign(self.id, url, content, self._region())

    def _if_unreachable(self) -> str:
        return f"Check your connection, AWS_REGION and {self._address_source}."

    def _path(self, base_path: str) -> str:
        return f"{base_path}/model/{quote(self.name, safe='')}/converse"

    def _stream_path(self, base_path: str) -> str:
        return f"{self._path(base_path)}-stream"

    async def _ask(
        self, messages: Sequence[ModelMessage], parameters: RequestParameters, sink: ReplySink | None
    ) -> ModelResponse:
        try:
            return await super()._ask(messages, parameters, sink)
        except ModelHTTPError as error:
            # Llama and Mistral call tools only in a reply that is sent whole.
            if sink is None or "tool use in streaming mode" not in str(error):
                raise
        return await super()._ask(messages, parameters, None)

    def _body(self, messages: Sequence[ModelMessage], parameters: RequestParameters, *, stream: bool) -> Body:
        return build_request(self, self.facts, messages, parameters)

    def _read(self, reply: JsonObject, parameters: RequestParameters) -> ModelResponse:
        return read_reply(self, reply, one_call=wants_one_call(parameters))

    def _assembler(self, sink: ReplySink, parameters: RequestParameters) -> Assembler:
        try:
            from agentc_runtime._providers.bedrock.stream import ConverseAssembler
        except ImportError:
            message = f"{self.id} needs the 'bedrock' extra to stream. Run: {install_command('bedrock')}"
            raise _setup_error(message) from None
        return ConverseAssembler(sink, one_call=wants_one_call(parameters))

    def _recover(self, body: Body, failure: Failure, parameters: RequestParameters) -> bool:
        if failure.status == 403:  # AWS's status for bad credentials too.
            failure.advice = self._endpoint().if_unauthorized
        return apply_workaround(body, failure, parameters)

"""Images and PDFs as the content of a user's turn."""

from agentc_runtime._http.documents import JsonObject
from agentc_runtime._messages.errors import ModelError
from agentc_runtime._messages.parts import FilePart
from agentc_runtime._providers.chat.dialect import Dialect
from agentc_runtime._providers.endpoint_model import EndpointModel


def file_content(model: EndpointModel, file: FilePart, dialect: Dialect) -> JsonObject:
    url = file.url if file.data is None else f"data:{file.media_type};base64,{file.data}"
    if file.media_type.startswith("image/"):
        return {"type": "image_url", "image_url": {"url": url}}
    if dialect.documents == "document_url":
        return {"type": "document_url", "document_url": url}
    if file.data is None and dialect.documents == "file":
        raise ModelError(f"{model.id} cannot fetch a PDF from a URL. Attach the file itself.")
    return {"type": "file", "file": {"filename": file.name or "document.pdf", "file_data": url}}

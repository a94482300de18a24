"""The sources that each protocol's own web search attaches to a reply's text."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from pydantic import JsonValue

from agentc_runtime._http.documents import JsonObject, as_count, as_object, as_objects, as_text
from agentc_runtime._messages.parts import ResponsePart, TextPart, WebCitation


def from_block(block: JsonObject) -> tuple[WebCitation, ...]:
    """Anthropic's, each of which is for a whole block. Those of an attached document have no address."""
    text = as_text(block.get("text"))
    return tuple(
        WebCitation(url, title=as_text(cited.get("title")), text=text, quote=as_text(cited.get("cited_text")))
        for cited in as_objects(block.get("citations"))
        if (url := as_text(cited.get("url")))
    )


def from_annotations(annotations: JsonValue, text: str) -> Iterator[WebCitation]:
    """OpenAI's. Chat Completions nests the fields, and OpenRouter adds words from the page."""
    for annotation in as_objects(annotations):
        cited = as_object(annotation.get("url_citation")) or annotation
        if url := as_text(cited.get("url")):
            words = text[as_count(cited.get("start_index")) : as_count(cited.get("end_index"))]
            yield WebCitation(url, title=as_text(cited.get("title")), text=words, quote=as_text(cited.get("content")))


def from_grounding(grounding: JsonObject) -> Iterator[WebCitation]:
    """Gemini's. If it does not say which words a page supports, all its pages count."""
    pages = [as_object(chunk.get("web")) for chunk in as_objects(grounding.get("groundingChunks"))]
    everything: JsonObject = {"groundingChunkIndices": [*range(len(pages))]}
    for support in as_objects(grounding.get("groundingSupports")) or [everything]:
        indices, text = support.get("groundingChunkIndices"), as_text(as_object(support.get("segment")).get("text"))
        for index in indices if isinstance(indices, list) else ():
            if isinstance(index, int) and 0 <= index < len(pages) and (url := as_text(pages[index].get("uri"))):
                yield WebCitation(url, title=as_text(pages[index].get("title")), text=text)


def with_citations(parts: list[ResponsePart], citations: Iterable[WebCitation]) -> list[ResponsePart]:
    """Each goes to the last text that holds its words, or else to the last text."""
    texts = {at: part for at, part in enumerate(parts) if isinstance(part, TextPart)}
    found: dict[int, list[WebCitation]] = {}
    for citation in dict.fromkeys(citations) if texts else ():
        holders = [at for at, part in texts.items() if citation.text in part.content]
        found.setdefault(max(holders or texts), []).append(citation)
    return [replace(texts[at], citations=tuple(found[at])) if at in found else part for at, part in enumerate(parts)]

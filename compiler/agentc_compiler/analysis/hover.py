"""What is known of the word under a cursor."""

from dataclasses import dataclass

from agentc_compiler.analysis.completion.vocabulary import NAMES
from agentc_compiler.analysis.keys import Key, Place
from agentc_compiler.analysis.places import place_of, places, text_of, text_under
from agentc_compiler.diagnostics.references import Reference
from agentc_compiler.diagnostics.source import SourceFile, Span
from agentc_compiler.diagnostics.wording import listing
from agentc_compiler.expressions.filters.descriptions import DESCRIPTIONS
from agentc_compiler.project.layout import Project
from agentc_compiler.spec.model import ModelSpec
from agentc_compiler.syntax.nodes import Mapping, Scalar
from agentc_runtime.for_compiler import PROVIDERS, corrected, facts_for


@dataclass(frozen=True)
class Hover:
    """Both texts are plain, and may hold the author's own words."""

    span: Span
    title: str
    description: str


def of_name(name: Reference) -> Hover:
    if name.kind == "filter":
        return Hover(name.span, *DESCRIPTIONS.get(name.name, (name.name, "There is no such filter.")))
    place = place_of(name.definition) if name.definition and name.kind not in ("file", "table", "column") else None
    description = name.description or _description(name, place) or ""
    if name.kind == "type":
        shape = _shape(place) if place else None
        return Hover(name.span, f"type {name.name}: {shape}" if shape else f"type {name.name}", description)
    if name.kind == "variable" and name.definition is None and name.name in NAMES:
        return Hover(name.span, f"{name.name}: {name.type}", NAMES[name.name])
    if name.type:
        return Hover(name.span, f"{name.name}: {name.type}", description)
    written = text_of(name.span).strip("'\"") if name.kind == "agent" else name.name
    return Hover(name.span, written if name.kind in ("field", "variable") else f"{name.kind} {written}", description)


def of_language(file: SourceFile, offset: int, project: Project) -> Hover | None:
    """Of a key, or of a model."""
    for place in places(file, shared=not project.is_agent(file.path)):
        if place.key and place.name and place.name.span.start <= offset <= place.name.span.end:
            return Hover(place.name.span, place.key.name, place.key.description)
        if isinstance(node := place.node, Scalar) and node.span.start <= offset <= node.span.end and _is_model(place):
            return _of_model(node, project)
    return None


def _description(name: Reference, place: Place | None) -> str | None:
    if name.kind == "agent" and name.definition and name.definition.start == name.definition.end:
        return next((text_under(top, "description") for top in places(name.definition.file)), None)
    if place and name.kind in ("agent", "bundle") and place.key and place.parent:  # It is named by one of its keys.
        return text_under(place.parent, "description")
    return text_under(place, "description") if place else None


def _shape(place: Place) -> str | None:
    node = place.node
    if isinstance(node, Mapping) and isinstance(fields := node.values.get("fields"), Mapping):
        return f"{{{', '.join(fields.keys)}}}"
    written = node.values.get("type") if isinstance(node, Mapping) else node
    return " ".join(text_of(written.span).split()) if written else None


def _is_model(place: Place) -> bool:
    return ModelSpec in place.sections() or place.key == Key(ModelSpec, "name")


def _of_model(written: Scalar, project: Project) -> Hover | None:
    provider, _, name = written.text.partition(":")
    if provider not in PROVIDERS or not name:
        return None
    stated = project.models.get(written.text, {})
    facts = corrected(facts_for(provider, name), stated)
    title = f"model {written.text}"
    if not (facts.known or stated):
        return Hover(written.span, title, "agentc does not know this model's limits.")
    files = [kind for kind, can in (("images", facts.images), ("PDFs", facts.pdfs)) if can]
    sentences = [
        facts.retired and "Its provider has retired it.",
        facts.context_window and f"Its context window is {facts.context_window:,} tokens.",
        facts.max_output_tokens and f"It writes at most {facts.max_output_tokens:,} tokens in a reply.",
        f"It reads {' and '.join(files)}." if files else "It reads only text.",
        facts.thinking_levels and f"Its 'thinking' can be {listing(facts.thinking_levels)}.",
        facts.lacks and f"It does not take {listing(facts.lacks)}.",
    ]
    return Hover(written.span, title, " ".join(each for each in sentences if isinstance(each, str)))

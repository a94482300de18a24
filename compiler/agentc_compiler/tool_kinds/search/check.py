"""Checks a `search` tool."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from agentc_compiler.check.checked import ResolvedType, ToolSource
from agentc_compiler.check.scopes import Scopes
from agentc_compiler.check.signatures import Signatures
from agentc_compiler.check.tools.kind import CheckTool
from agentc_compiler.diagnostics import Mistake
from agentc_compiler.diagnostics.wording import closest, did_you_mean, listing
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.ir.types import INTEGER, NULL, STRING, Field, ListOf, ObjectDefinition, union
from agentc_compiler.project.codes import MISSING_FILE, OUTSIDE_PROJECT
from agentc_compiler.project.files import from_root
from agentc_compiler.project.tree import folder_of
from agentc_compiler.python.names import class_name
from agentc_compiler.spec.codes import INVALID_VALUE, MISPLACED_KEY
from agentc_compiler.spec.tool import ToolSpec
from agentc_compiler.syntax.nodes import Scalar
from agentc_compiler.tool_kinds.search.implementation import Location, SearchCall
from agentc_compiler.tool_kinds.search.keys import SearchKeys, SearchSpec
from agentc_runtime.for_compiler import DOCUMENT_SUFFIXES, is_left_out, matches

_RESULTS = 5
_EMBEDDING_PROVIDERS = ("openai", "openai-chat", "azure", "google", "mistral", "ollama", "openrouter")
_TAG = re.compile(r"\{\{.*?\}\}|\{%.*%\}|\{[{%].*", re.DOTALL)
_QUERY = Field("query", "query", STRING, description="A question, or words that the passage is likely to use.")
_PASSAGE = (
    Field("source", "source", STRING),
    Field("heading", "heading", union(STRING, NULL), required=False),
    Field("page", "page", union(INTEGER, NULL), required=False),
    Field("text", "text", STRING),
)


def _source(key: Scalar, spec: ToolSpec, signatures: Signatures) -> ToolSource:
    for name in filter(spec.has, SearchKeys.decides):
        message = "a search always takes 'query' and returns passages"
        signatures.report.error(MISPLACED_KEY, spec.key_span(name), message, f"remove '{name}'")
    types = signatures.definitions
    args = types.define(ObjectDefinition(types.reserve(class_name(key.text, "args")), (_QUERY,), "forbid"))
    passage = types.define(ObjectDefinition(types.reserve(class_name(key.text, "passage")), _PASSAGE))
    return ToolSource(ResolvedType(args), ResolvedType(ListOf(passage)), lambda scopes: _search(spec.search, scopes))


def _search(spec: SearchSpec | None, scopes: Scopes) -> SearchCall | None:
    if not spec or not spec.files:
        return None
    errors, files = scopes.report.error_count, None
    with scopes.report.catching():
        files = _location(spec.files, scopes)
    if spec.embeddings:
        with scopes.report.catching():
            _check_embeddings(spec.embeddings, scopes)
    if files is None or scopes.report.error_count > errors:
        return None
    return SearchCall(
        files, spec.results or _RESULTS, spec.embeddings.text if spec.embeddings else None, scopes.project.levels_up
    )


def _location(files: Scalar, scopes: Scopes) -> Location | None:
    text = files.text.strip()
    if not text or "://" in text:
        help = "put the documents in a folder beside the spec, and name it here, as in 'files: _handbook'"
        raise Mistake(INVALID_VALUE, files.span, "'files' takes a folder or a glob", help)
    # Templates are blanked out, so that their own slashes and brackets mean nothing.
    shape = _TAG.sub(lambda tag: "\0" * len(tag[0]), text).replace("\\", "/").rstrip("/") or "/"
    is_literal = "\0" not in shape and scopes.files.tree.exists(from_root(text, files.span))
    wildcard = None if is_literal else re.search(r"[*?[]", shape)
    glob_at = shape.rfind("/", 0, wildcard.start()) + 1 if wildcard else len(shape)
    if "\0" in shape[glob_at:]:
        help = 'put it before the first *, as in "_docs/{{ deps.team }}/*.md"'
        raise Mistake(INVALID_VALUE, files.span, "a dep can fill in only a folder, not a part of the glob", help)
    chosen_at = shape.rfind("/", 0, shape.index("\0")) + 1 if "\0" in shape else glob_at
    within, pattern = from_root(text[:chosen_at] or ".", files.span), shape[glob_at:]
    if shape.startswith("/") or not scopes.files.tree.is_inside(within):
        help = 'copy the documents into the project, or let a dep give their folder: files: "{{ deps.folder }}"'
        raise Mistake(OUTSIDE_PROJECT, files.span, f"'{text}' is outside the project", help)
    _check_documents(within, pattern, files, scopes, is_whole="\0" not in shape)
    if "\0" not in shape:
        return Location(within, None, pattern, anywhere=False)
    source = text[chosen_at:glob_at].rstrip("/\\")
    chosen = _chosen(source, files, scopes)
    is_one_dep = not chosen_at and bool(re.fullmatch(r"\{\{[^{}]*\}\}", source))
    return Location(within, chosen, pattern, is_one_dep) if chosen else None


def _chosen(source: str, files: Scalar, scopes: Scopes) -> Compiled | None:
    if not (whole := scopes.template(files)):  # The whole goes first, so that a mistake is shown in its place.
        return None
    if names := sorted(whole.uses - {"deps", "filters"}):
        message = f"only deps may choose the documents, and not '{names[0]}'"
        raise Mistake(INVALID_VALUE, files.span, message, "put the value in 'deps'")
    return scopes.template(replace(files, text=source, value=source))


def _check_documents(within: str, pattern: str, files: Scalar, scopes: Scopes, *, is_whole: bool) -> None:
    tree = scopes.files.tree
    scopes.files.note_use(within, files.span)
    if tree.is_folder(within):
        inside = sorted(path.removeprefix(f"{within}/") for path in tree.paths_under(within))
        paths = [path for path in inside if not any(map(is_left_out, path.split("/")))]
        paths = [path for path in paths if not (pattern and is_whole) or matches(path.split("/"), pattern.split("/"))]
        paths = [f"{within}/{path}" for path in paths]
    elif tree.is_file(within) and is_whole and not pattern:
        paths = [within]
    else:
        parent = folder_of(within)
        beside = {path.removeprefix(f"{parent}/").split("/")[0] for path in tree.paths_under(parent)}
        similar = closest(name := PurePosixPath(within).name, sorted(beside))
        help = did_you_mean(name, similar) if similar else "a path starts from the folder of the file that mentions it"
        raise Mistake(MISSING_FILE, files.span, f"there is no folder '{within}'", help)
    if first := next((path for path in paths if path.lower().endswith(DOCUMENT_SUFFIXES)), None):
        # One document counts as an input, so that a build notices when the folder has gone.
        scopes.files.has("../" * files.span.file.path.count("/") + first, files.span)
    elif is_whole:
        help = f"search reads files that end in {listing(DOCUMENT_SUFFIXES, 'or')}"
        raise Mistake(MISSING_FILE, files.span, f"'{files.text}' holds no document", help)


def _check_embeddings(model: Scalar, scopes: Scopes) -> None:
    provider, _, name = model.text.partition(":")
    if provider not in _EMBEDDING_PROVIDERS or not re.fullmatch(r"[^\s{}$]+", name):
        help = f"write provider:name, as in ollama:nomic-embed-text, with one of {', '.join(_EMBEDDING_PROVIDERS)}"
        raise Mistake(INVALID_VALUE, model.span, f"'{model.text}' is not a model that gives embeddings", help)
    scopes.project.policy.refuse_model(model.text, model.span)


CHECK_TOOL: CheckTool = _source

"""The requests and notifications that the server knows. They all run on one thread, in their order."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Protocol, TypeVar

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from agentc_commands.lsp import messages
from agentc_commands.lsp.positions import Positions
from agentc_commands.lsp.projects import Projects
from agentc_commands.lsp.publishing import Publisher
from agentc_compiler.analysis import Analysis, NotRenamed, Span


class Server(LanguageServer):
    positions: Positions
    publisher: Publisher
    reopen: str | None
    """The editor's command that shows completions."""

    def __init__(self) -> None:
        # Whole texts, since pygls would apply a partial change by its own count of lines.
        super().__init__("agentc", version("agentc-compiler"), types.TextDocumentSyncKind.Full)
        self.projects = Projects()

    def can(self, capability: str) -> object:
        found: object = self.client_capabilities.text_document
        for name in capability.split("."):
            found = found and getattr(found, name)
        return found

    def edit(self, root: Path, changes: Iterable[tuple[Span, str]]) -> types.WorkspaceEdit:
        edits = defaultdict(list)
        for span, text in changes:
            location = self.positions.location(root, span)
            edits[location.uri].append(types.TextEdit(location.range, text))
        return types.WorkspaceEdit(changes=dict(edits))


class _AboutAFile(Protocol):
    @property
    def text_document(self) -> types.TextDocumentIdentifier: ...


class _File:
    """The open file that a request is about."""

    def __init__(self, uri: str) -> None:
        document = server.projects.documents[uri]
        self.uri, self.root, self.path = uri, document.root, document.path
        self.analysis: Analysis = server.projects.analysis(document.root)
        self.range: messages.RangeOf = partial(server.positions.range, uri)

    def at(self, position: types.Position) -> tuple[str, int, int]:
        return self.path, *server.positions.cursor(self.uri, position)

    def locations(self, spans: Iterable[Span]) -> list[types.Location]:
        return [server.positions.location(self.root, span) for span in spans]


P = TypeVar("P", bound=_AboutAFile)
server = Server()


def serve() -> None:
    # A refusal is an answer, which pygls would log as a failure.
    logging.getLogger("pygls.protocol.json_rpc").addFilter(
        lambda record: not (record.exc_info and isinstance(record.exc_info[1], _Refusal))
    )
    server.start_io()


def _request(method: str, options: object = None) -> Callable[[Callable[[_File, P], object]], None]:
    """A file outside any project gets no answer."""

    def register(handler: Callable[[_File, P], object]) -> None:
        def answer(params: P) -> object:
            uri = params.text_document.uri
            return handler(_File(uri), params) if uri in server.projects.documents else None

        server.feature(method, options)(answer)

    return register


@server.feature(types.INITIALIZE)
def _initialize(params: types.InitializeParams) -> None:
    options = params.initialization_options
    server.reopen = options.get("suggestCommand") if isinstance(options, dict) else None
    server.positions = Positions(server.projects, server.workspace.position_codec)
    server.publisher = Publisher(server.projects, server.positions, server.text_document_publish_diagnostics)


@server.feature(types.TEXT_DOCUMENT_DID_OPEN)
def _opened(params: types.DidOpenTextDocumentParams) -> None:
    server.projects.edit(params.text_document.uri, params.text_document.text)
    _look_again(params.text_document.uri)


@server.feature(types.TEXT_DOCUMENT_DID_SAVE)
def _saved(params: types.DidSaveTextDocumentParams) -> None:
    _look_again(params.text_document.uri)


def _look_again(uri: str) -> None:
    server.projects.locate(uri)
    server.projects.refresh()
    server.publisher.check_soon(uri)


@server.feature(types.TEXT_DOCUMENT_DID_CHANGE)
def _changed(params: types.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    server.projects.edit(uri, server.workspace.get_text_document(uri).source)
    server.publisher.check_soon(uri)


@server.feature(types.TEXT_DOCUMENT_DID_CLOSE)
def _closed(params: types.DidCloseTextDocumentParams) -> None:
    server.projects.close(params.text_document.uri)
    server.publisher.check_soon()


@_request(types.TEXT_DOCUMENT_CODE_ACTION, types.CodeActionOptions([types.CodeActionKind.QuickFix]))
def _fixes(file: _File, params: types.CodeActionParams) -> list[types.CodeAction]:
    """Of the diagnostics on the range's lines."""
    actions, kind = [], types.CodeActionKind.QuickFix
    for found in server.publisher.diagnostics(file.uri) if kind in (params.context.only or [kind]) else ():
        at = file.range(found.span)
        if at.start.line <= params.range.end.line and params.range.start.line <= at.end.line:
            for fix in file.analysis.fixes(found):
                edit, mended = server.edit(file.root, [(fix.span, fix.text)]), [messages.diagnostic(found, at)]
                actions.append(types.CodeAction(fix.title, kind, mended, is_preferred=True, edit=edit))
    return actions


@_request(types.TEXT_DOCUMENT_COMPLETION, types.CompletionOptions(trigger_characters=[".", " ", "/"]))
def _complete(file: _File, params: types.CompletionParams) -> list[types.CompletionItem]:
    line = server.positions.line(file.uri, params.position)
    indent = line[: len(line) - len(line.lstrip(" "))]
    snippets = bool(server.can("completion.completion_item.snippet_support"))
    return [
        messages.completion(item, rank, file.range(item.span), indent, snippets=snippets, reopen=server.reopen)
        for rank, item in enumerate(file.analysis.complete(*file.at(params.position)))
    ]


@_request(types.TEXT_DOCUMENT_HOVER)
def _hover(file: _File, params: types.HoverParams) -> types.Hover | None:
    found, formats = file.analysis.hover(*file.at(params.position)), server.can("hover.content_format")
    markdown = isinstance(formats, list | tuple) and types.MarkupKind.Markdown in formats
    return messages.hover(found, file.range(found.span), markdown=markdown) if found else None


@_request(types.TEXT_DOCUMENT_DEFINITION)
def _definition(file: _File, params: types.DefinitionParams) -> list[types.Location]:
    return file.locations(file.analysis.definitions(*file.at(params.position)))


@_request(types.TEXT_DOCUMENT_REFERENCES)
def _references(file: _File, params: types.ReferenceParams) -> list[types.Location]:
    if not (name := file.analysis.name_at(*file.at(params.position))):
        return []
    own = [name.definition] if name.definition and params.context.include_declaration else []
    return file.locations([*own, *file.analysis.uses(name)])


@_request(types.TEXT_DOCUMENT_PREPARE_RENAME)
def _prepare_rename(file: _File, params: types.PrepareRenameParams) -> types.Range:
    with _renaming():
        return file.range(file.analysis.renamable(*file.at(params.position)))


@_request(types.TEXT_DOCUMENT_RENAME)
def _rename(file: _File, params: types.RenameParams) -> types.WorkspaceEdit:
    with _renaming():
        spans = file.analysis.rename(*file.at(params.position), params.new_name)
    return server.edit(file.root, ((span, params.new_name) for span in spans))


class _Refusal(JsonRpcException):
    CODE = types.LSPErrorCodes.RequestFailed.value


@contextmanager
def _renaming() -> Iterator[None]:
    """Files that are not open get edits too, so those have to fit the disk as it is now."""
    if server.projects.refresh():
        server.publisher.check_soon()
    try:
        yield
    except NotRenamed as refusal:
        raise _Refusal(str(refusal)) from None


@_request(types.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
def _outline(file: _File, params: types.DocumentSymbolParams) -> object:
    symbols = [messages.symbol(part, file.range) for part in file.analysis.outline(file.path)]
    if server.can("document_symbol.hierarchical_document_symbol_support"):
        return symbols
    return [flat for each in symbols for flat in messages.flat_symbols(file.uri, each)]

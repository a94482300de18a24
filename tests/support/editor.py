"""An editor at the other end of `agentc lsp`, with its own count of lines and characters."""

import asyncio
import re
from urllib.parse import unquote

from lsprotocol import types
from pytest_lsp import ClientServerConfig, client_capabilities

from support.project import AGENTC

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Editor:
    def __init__(self, root):
        self.root = root
        self.texts = {}
        self._version = 0

    async def start(self, like="visual-studio-code", encoding="utf-16", options=None):
        """Without `like`, the editor has no capability that it could do without."""
        self.client = await ClientServerConfig([*AGENTC, "lsp", "--stdio"]).start()
        capabilities = client_capabilities(like) if like else types.ClientCapabilities()
        capabilities.general = types.GeneralClientCapabilities(position_encodings=[encoding])
        parameters = types.InitializeParams(capabilities, root_uri=self.root.as_uri(), initialization_options=options)
        result = await self.client.initialize_session(parameters)
        self._codec, self._width = _CODECS[result.capabilities.position_encoding]
        assert result.capabilities.position_encoding == encoding

    async def stop(self):
        await self.client.shutdown_session()
        await self.client.stop()

    def uri(self, path):
        return (self.root / path).as_uri()

    def path(self, uri):
        return unquote(uri.removeprefix(f"{self.root.as_uri()}/"))

    def text(self, path):
        return self.texts[path] if path in self.texts else (self.root / path).read_bytes().decode("utf-8-sig")

    def file(self, path):
        return types.TextDocumentIdentifier(self.uri(path))

    def open(self, path, text=None):
        self.texts[path] = self.text(path) if text is None else text
        item = types.TextDocumentItem(self.uri(path), "yaml", 0, self.texts[path])
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))

    def change(self, path, text):
        self.texts[path], self._version = text, self._version + 1
        file = types.VersionedTextDocumentIdentifier(self._version, self.uri(path))
        changes = [types.TextDocumentContentChangeWholeDocument(text)]
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(file, changes))

    def close(self, path):
        del self.texts[path]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.file(path)))

    async def until(self, path, *codes):
        """Waits for a file's diagnostics to be these."""
        for _ in range(3000):
            found = self.client.diagnostics.get(self.uri(path))
            if found is not None and codes == tuple(each.code for each in found):
                return found
            await asyncio.sleep(0.02)
        raise AssertionError(f"{path} still has {found}")

    def at(self, path, marked):
        """The file and the position of the ^ in a piece of its text."""
        text = self.text(path)
        lines = re.split(r"\r\n?|\n", text[: text.index(marked.replace("^", "")) + marked.index("^")])
        return {
            "text_document": self.file(path),
            "position": types.Position(len(lines) - 1, len(lines[-1].encode(self._codec)) // self._width),
        }

    def _offset(self, text, position):
        start = [0, *(found.end() for found in re.finditer(r"\r\n?|\n", text))][position.line]
        return start + len(text[start:].encode(self._codec)[: position.character * self._width].decode(self._codec))

    def under(self, path, range_):
        text = self.text(path)
        return text[self._offset(text, range_.start) : self._offset(text, range_.end)]

    def edited(self, path, edits):
        text = self.text(path)
        for edit in sorted(edits, key=lambda edit: edit.range.start, reverse=True):
            start, end = (self._offset(text, each) for each in (edit.range.start, edit.range.end))
            text = text[:start] + edit.new_text + text[end:]
        return text

    def applied(self, edit):
        return {self.path(uri): self.edited(self.path(uri), edits) for uri, edits in edit.changes.items()}

    async def hover(self, path, marked):
        return await self.client.text_document_hover_async(types.HoverParams(**self.at(path, marked)))

    async def complete(self, path, marked):
        items = await self.client.text_document_completion_async(types.CompletionParams(**self.at(path, marked)))
        return {item.label: item for item in items or ()}

    async def definitions(self, path, marked):
        found = await self.client.text_document_definition_async(types.DefinitionParams(**self.at(path, marked)))
        return self._places(found)

    async def references(self, path, marked, declaration=True):
        parameters = types.ReferenceParams(types.ReferenceContext(declaration), **self.at(path, marked))
        return self._places(await self.client.text_document_references_async(parameters))

    async def rename(self, path, marked, new):
        parameters = types.RenameParams(new_name=new, **self.at(path, marked))
        return self.applied(await self.client.text_document_rename_async(parameters))

    async def fixes(self, path, range_, only=None):
        parameters = types.CodeActionParams(self.file(path), range_, types.CodeActionContext([], only))
        return await self.client.text_document_code_action_async(parameters)

    async def outline(self, path):
        return await self.client.text_document_document_symbol_async(types.DocumentSymbolParams(self.file(path)))

    def _places(self, locations):
        paths = [self.path(each.uri) for each in locations]
        return [
            (path, each.range.start.line + 1, self.under(path, each.range))
            for path, each in zip(paths, locations, strict=True)
        ]

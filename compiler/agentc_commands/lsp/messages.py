"""The answers of the analysis, in the protocol's terms."""

import re
from collections.abc import Callable
from typing import TypeAlias

from lsprotocol import types
from lsprotocol.types import CompletionItemKind, SymbolKind

from agentc_compiler.analysis import Completion, Diagnostic, Hover, Part, Span

RangeOf: TypeAlias = Callable[[Span], types.Range]

_SEVERITIES = {"error": types.DiagnosticSeverity.Error, "warning": types.DiagnosticSeverity.Warning}
_COMPLETIONS = {
    "key": CompletionItemKind.Property,
    "type": CompletionItemKind.Class,
    "table": CompletionItemKind.Struct,
    "variable": CompletionItemKind.Variable,
    "keyword": CompletionItemKind.Keyword,
    "file": CompletionItemKind.File,
    "folder": CompletionItemKind.Folder,
    "snippet": CompletionItemKind.Snippet,
    **dict.fromkeys(("field", "column"), CompletionItemKind.Field),
    **dict.fromkeys(("agent", "bundle"), CompletionItemKind.Module),
    **dict.fromkeys(("tool", "filter", "test"), CompletionItemKind.Function),
}
_SYMBOLS = {
    "key": SymbolKind.Property,
    "type": SymbolKind.Class,
    "field": SymbolKind.Field,
    "tool": SymbolKind.Function,
    "agent": SymbolKind.Module,
    "bundle": SymbolKind.Package,
    "step": SymbolKind.Method,
    "test": SymbolKind.Method,
}


def diagnostic(found: Diagnostic, at: types.Range) -> types.Diagnostic:
    message = f"{found.message}\nhelp: {found.help}"
    return types.Diagnostic(at, message, _SEVERITIES[found.severity], found.code.name, source="agentc")


def hover(found: Hover, at: types.Range, *, markdown: bool) -> types.Hover:
    if not markdown:
        text = f"{found.title}\n\n{found.description}".strip()
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text), at)
    # In a block of code nothing is a link, an image or HTML, and its fence is longer than any in the text.
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", found.title))])
    escaped = re.sub(r"[\\`*_\[\]<>&#|~$!@]|:(?=/)|(?<=www)\.|^\s*\d*[-+=.)]", _escape, found.description, flags=re.M)
    text = f"{fence}text\n{found.title}\n{fence}\n\n{escaped}".strip()
    return types.Hover(types.MarkupContent(types.MarkupKind.Markdown, text), at)


def _escape(found: re.Match[str]) -> str:
    return f"{found[0][:-1]}\\{found[0][-1]}"


def completion(
    item: Completion, rank: int, at: types.Range, indent: str, *, snippets: bool, reopen: str | None
) -> types.CompletionItem:
    """`reopen` is the editor's command that shows the list again."""
    snippet = item.snippet if snippets else None
    # Editors indent the further lines of a snippet by themselves, but not all of them those of a text.
    return types.CompletionItem(
        item.label,
        kind=_COMPLETIONS.get(item.kind, CompletionItemKind.Value),
        detail=item.detail or None,
        documentation=item.documentation or None,
        sort_text=f"{rank:05}",
        text_edit=types.TextEdit(at, snippet or item.text.replace("\n", f"\n{indent}")),
        insert_text_format=types.InsertTextFormat.Snippet if snippet else types.InsertTextFormat.PlainText,
        insert_text_mode=types.InsertTextMode.AdjustIndentation if snippet else types.InsertTextMode.AsIs,
        command=types.Command("Suggest", reopen) if reopen and item.reopen else None,
    )


def symbol(part: Part, range_of: RangeOf) -> types.DocumentSymbol:
    children = [symbol(each, range_of) for each in part.parts]
    kind = _SYMBOLS[part.kind]
    return types.DocumentSymbol(part.name, kind, range_of(part.span), range_of(part.name_span), children=children)


def flat_symbols(uri: str, each: types.DocumentSymbol, owner: str | None = None) -> list[types.SymbolInformation]:
    """For an editor that takes no tree."""
    location = types.Location(uri, each.range)
    own = types.SymbolInformation(name=each.name, kind=each.kind, location=location, container_name=owner)
    return [own, *(inner for child in each.children or () for inner in flat_symbols(uri, child, each.name))]

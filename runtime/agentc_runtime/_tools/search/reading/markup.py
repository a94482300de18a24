"""The blocks of HTML and Markdown."""

import re
from collections.abc import Iterator
from html.parser import HTMLParser

from markdown_it import MarkdownIt

from agentc_runtime._tools.search.reading.passages import Block

_UNSEEN = re.compile("script|style|template|title|nav")
_HEADING = re.compile("h[1-6]")
_BLOCK = re.compile(
    "h[1-6r]|p|div|li|[oud]l|d[td]|tr|table|caption|pre|blockquote|section|article|aside|header|footer|main|"
    "figure|figcaption|details|summary|address|form|fieldset|legend|option|body"
)
_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_FRONT_MATTER = re.compile(r"---\n\w[\w -]*:.*?\n---\n", re.DOTALL)


class _Page(HTMLParser):
    def __init__(self, between_cells: str) -> None:
        super().__init__()
        self.blocks: list[Block] = []
        self._between_cells = between_cells
        self._text: list[str] = []
        self._level = 0
        self._unseen: list[str] = []
        self._keeps_lines = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if _UNSEEN.fullmatch(tag):
            self._unseen.append(tag)
        elif _BLOCK.fullmatch(tag):
            self.end_block()
            self._level = int(tag[1]) if _HEADING.fullmatch(tag) else 0
            self._keeps_lines |= tag == "pre"
        elif tag == "br":
            self._text.append("\n")
        elif tag in ("td", "th") and any(map(str.strip, self._text)):
            self._text.append(self._between_cells)

    def handle_endtag(self, tag: str) -> None:
        if self._unseen[-1:] == [tag]:
            self._unseen.pop()
        elif _BLOCK.fullmatch(tag):
            self.end_block()
            self._keeps_lines &= tag != "pre"

    def handle_data(self, data: str) -> None:
        if not self._unseen:
            self._text.append(data if self._keeps_lines else re.sub(r"\s+", " ", data))

    def end_block(self) -> None:
        if (text := "".join(self._text)).strip():
            self.blocks.append(Block(text if self._keeps_lines else re.sub(" +", " ", text), self._level))
        self._text, self._level = [], 0


def html_blocks(html: str, between_cells: str = " | ") -> list[Block]:
    page = _Page(between_cells)
    page.feed(html)
    page.close()
    page.end_block()
    return page.blocks


def markdown_blocks(text: str) -> tuple[list[Block], list[Block]]:
    """As written, which keeps links and tables for the model, and as a reader sees it."""
    front = found[0] if (found := _FRONT_MATTER.match(text)) else ""
    text = text[len(front) :]
    tokens, lines = _MARKDOWN.parse(text), text.split("\n")

    def written() -> Iterator[Block]:
        yield Block(front[4:-4])
        done = 0
        for index, token in enumerate(tokens):
            if token.level or not token.map:
                continue
            if token.type == "heading_open":
                yield Block("\n".join(lines[done : token.map[0]]))
                words = (
                    each.content or " " * each.type.endswith("break")
                    for each in tokens[index + 1].children or ()
                    if each.type != "html_inline"
                )
                yield Block("".join(words), int(token.tag[1]))
            else:
                yield Block("\n".join(lines[done : token.map[1]]))
            done = token.map[1]
        yield Block("\n".join(lines[done:]))

    return list(written()), html_blocks(_MARKDOWN.renderer.render(tokens, _MARKDOWN.options, {}), " ")

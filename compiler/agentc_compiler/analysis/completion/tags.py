"""The expression that is being typed: how far it has got, and how it can be ended so that it can be checked."""

import re
from dataclasses import dataclass
from functools import cached_property

from agentc_compiler.expressions.parsing.source import OPENERS
from agentc_compiler.syntax.cursor import CURSOR

_STRING = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'"""
_TOKEN = re.compile(rf"""{_STRING}|["'].*|\w+|[=!<>]=|\S""", re.DOTALL)
_PIECE = re.compile(
    r"\{#.*?(?:#\}|\Z)|\{%[-+]?\s*raw\s*[-+]?%\}.*?(?:endraw\s*[-+]?%\}|\Z)"
    # A tag that was left open ends where the next starts.
    rf"|(?P<opener>\{{[{{%])[-+]?(?P<inside>(?:{_STRING}|.)*?)(?:(?P<closer>[}}%]\}})|(?=\{{[{{%])|\Z)",
    re.DOTALL,
)
_CLOSERS = {"{{": " }}", "{%": " %}", "": ""}
_BEFORE_A_VALUE = {"and", "or", "not", "in", "is", "if", "else", "elif"}


@dataclass(frozen=True)
class OpenTag:
    start: str
    """The text before the tag's inside."""
    opener: str
    """Empty for an expression that has no braces."""
    inside: str
    """Up to the cursor."""

    @classmethod
    def at_end_of(cls, text: str) -> "OpenTag | None":
        last = [None, *_PIECE.finditer(text)][-1]
        if last and last["opener"] and not last["closer"]:
            return cls(text[: last.start("inside")], last["opener"], last["inside"])
        return None

    @cached_property
    def open_quote(self) -> str:
        last = ["", *_TOKEN.findall(self.inside)][-1]
        return last[0] if last.startswith(("'", '"')) and not re.fullmatch(_STRING, last, re.DOTALL) else ""

    @cached_property
    def typed(self) -> str:
        """The start of the word or of the quoted text that the cursor is in."""
        if self.open_quote:
            return str(_TOKEN.findall(self.inside)[-1][1:])
        return re.split(r"\W", self.inside)[-1]

    @cached_property
    def tokens(self) -> list[str]:
        """Those before that."""
        return _TOKEN.findall(self.inside.removesuffix(self.open_quote + self.typed))

    @property
    def follows_value(self) -> bool:
        """Whether an operator has to come next."""
        last = self.tokens[-1] if self.tokens and not self.open_quote else ""
        return bool(re.match(r"""[\w"')\]}]""", last)) and last not in _BEFORE_A_VALUE

    @property
    def open_blocks(self) -> list[str]:
        """The keyword of each, from the outermost. An `else` is added to that of its block."""
        blocks: list[str] = []
        for piece in _PIECE.finditer(self.start):
            word = [*piece["inside"].split(), ""][0] if piece["opener"] == "{%" else ""
            if word in ("if", "for"):
                blocks.append(word)
            elif word == "else" and blocks:
                blocks[-1] += " else"
            elif word in ("endif", "endfor") and blocks:
                blocks.pop()
        return blocks

    def in_quotes(self, text: str) -> str:
        """As a part of the quoted text that the cursor is in."""
        return re.sub(rf"[\\{self.open_quote}]", r"\\\g<0>", text)

    def ended(self) -> str:
        """The text up to the cursor's word, with all that is open there closed."""
        closers: list[str] = []
        for token in self.tokens:
            closers = (
                [*closers, OPENERS[token]] if token in OPENERS else closers[: -(token in OPENERS.values()) or None]
            )
        expression = f"{self.inside.removesuffix(self.typed)}{CURSOR}{self.open_quote}{''.join(reversed(closers))}"
        blocks = self.open_blocks + [word for word in self.tokens[:1] if word in ("if", "for") and self.opener == "{%"]
        ends = "".join(f"{{% end{block.split()[0]} %}}" for block in reversed(blocks))
        return f"{self.start}{expression}{_CLOSERS[self.opener]}{ends}"

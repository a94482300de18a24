"""Three characters that end no line in YAML 1.2 or in an editor, though both parsers take them to, as YAML 1.1 did."""

from dataclasses import dataclass

_SEPARATORS = "\x85\u2028\u2029"


@dataclass(frozen=True)
class Disguised:
    """A text in which ordinary characters stand in for those."""

    text: str
    _originals: dict[int, str]

    @classmethod
    def of(cls, text: str) -> "Disguised":
        if not (present := [each for each in _SEPARATORS if each in text]):
            return cls(text, {})
        used, escapes = set(text), text.upper()
        free = (code for code in range(0x10FFFD, 0xFFFF, -1) if chr(code) not in used and f"{code:08X}" not in escapes)
        originals = dict(zip(free, present, strict=False))
        return cls(text.translate({ord(each): code for code, each in originals.items()}), originals)

    def restored(self, value: str) -> str:
        """For what a parser has read in the text."""
        return value.translate(self._originals) if self._originals else value

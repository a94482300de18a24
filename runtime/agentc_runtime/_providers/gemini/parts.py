"""Joining the pieces in which a reply's text comes, so that it has the same parts whether streamed or not."""

from agentc_runtime._http.documents import JsonObject, as_text

SIGNATURE = "thoughtSignature"


class PartMerger:
    """Adjacent text of one kind is one part, with at most one signature. With `one_call`, later calls are dropped."""

    def __init__(self, *, one_call: bool) -> None:
        self._runs: list[tuple[JsonObject, list[str]]] = []
        self._one_call = one_call
        self._has_call = False

    def add(self, piece: JsonObject) -> int | None:
        """The position of the part that the piece belongs to, or None if it is not kept."""
        if "functionCall" in piece:
            if self._one_call and self._has_call:
                return None
            self._has_call = True
        elif not (piece.get("text") or piece.keys() - {"text", "thought"}):
            return None
        if not (self._runs and _continues(self._runs[-1][0], piece)):
            self._runs.append(({}, []))
        part, texts = self._runs[-1]
        part.update(piece)
        texts.append(as_text(piece.get("text")))
        return len(self._runs) - 1

    def parts(self) -> list[JsonObject]:
        return [part | {"text": "".join(texts)} if "text" in part else part for part, texts in self._runs]


def _continues(part: JsonObject, piece: JsonObject) -> bool:
    is_same_kind = "text" in part and "text" in piece and bool(part.get("thought")) == bool(piece.get("thought"))
    return is_same_kind and not (SIGNATURE in part and SIGNATURE in piece)

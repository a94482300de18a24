"""The files in a run's input, which a test names by their paths."""

import hashlib
import posixpath
import re
from base64 import b64decode
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import quote

from pydantic import JsonValue

from agentc_runtime import File
from agentc_runtime.for_commands import file_parts

_FOLDER = "_uploads"
_UNFIT_IN_A_NAME = re.compile(r"[^\w .()-]|^[ .]|[ .]$")
_LONGEST_NAME = 60


@dataclass(frozen=True)
class Upload:
    name: str
    """Fit for a file on any system."""
    encoded: str
    """Its content, in base64."""

    def path(self, specs: str) -> str:
        """From the project's root. It holds a digest, so that files of one name never take each other's place."""
        return f"{specs}/{_FOLDER}/{hashlib.sha256(b64decode(self.encoded)).hexdigest()[:12]}/{self.name}"

    def path_from(self, spec: str, specs: str) -> str:
        return posixpath.relpath(f"/{self.path(specs)}", posixpath.dirname(f"/{spec}"))

    @property
    def url(self) -> str:
        return f"data:;name={quote(self.name, safe='')};base64,{self.encoded}"


def with_uploads_as(given: JsonValue, parsed: object, stand_in: Callable[[Upload], str]) -> JsonValue:
    """`parsed` is the input that `given` spells. It tells a file from a text that only looks like one."""
    contents = {part.data for part in file_parts(parsed)}

    def walk(value: JsonValue) -> JsonValue:
        match value:
            case dict():
                return {key: walk(inner) for key, inner in value.items()}
            case list():
                return [walk(item) for item in value]
            case str() if value.startswith("data:") and (encoded := value.partition(";base64,")[2]) in contents:
                name = (File.from_url(value).name or "file")[-_LONGEST_NAME:]
                return stand_in(Upload(_UNFIT_IN_A_NAME.sub("_", name), encoded))
        return value

    return walk(given)

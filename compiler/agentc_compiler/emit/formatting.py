"""Lays generated code out with ruff, so that nothing else has to care how long a line is."""

import subprocess
from collections.abc import Sequence
from dataclasses import replace

from ruff import find_ruff_bin

from agentc_compiler.emit.emitted import EmittedModule

# ruff's defaults, which the package's ruff.toml keeps whatever the project has.
_OPTIONS = ("--isolated", "--no-cache", "--no-preview", "--target-version=py311")
# A private character, which text from a spec never brings in unescaped.
_SEPARATOR = "# \ue000\n"


def formatted(modules: Sequence[EmittedModule]) -> list[EmittedModule]:
    """All files go through one process as one text, which is quick and needs no disk."""
    if not modules:
        return []
    parts = (part for module in modules for part in (module, *module.local_agents))
    whole = _SEPARATOR.join(text for part in parts for text in part.files.values())
    command = [find_ruff_bin(), "format", *_OPTIONS, "-"]
    output = subprocess.run(command, input=whole.encode(), stdout=subprocess.PIPE, check=True).stdout.decode()
    texts = (text.strip() + "\n" for text in output.split(_SEPARATOR))

    def laid_out(module: EmittedModule) -> EmittedModule:
        files = {path: next(texts) for path in module.files}
        return replace(module, files=files, local_agents=tuple(map(laid_out, module.local_agents)))

    return list(map(laid_out, modules))

"""A search of documents."""

from dataclasses import dataclass

from agentc_compiler.emit.backend import Backend
from agentc_compiler.emit.functions import compiled_function
from agentc_compiler.emit.writer import ModuleWriter, call, value
from agentc_compiler.ir.agent import Tool
from agentc_compiler.ir.implementation import Documents, Needs, Quote, Resource, Target, used
from agentc_compiler.ir.templates import Compiled
from agentc_compiler.python.literals import literal


@dataclass(frozen=True)
class Location:
    """The key `files` in its three parts."""

    within: str
    """The fixed start, from the project's root."""
    chosen: Compiled | None
    pattern: str
    anywhere: bool
    """Whether a dep may give an absolute path."""

    @property
    def shown(self) -> str:
        chosen = self.chosen.source if self.chosen else ""
        return "/".join(filter(None, ["" if self.anywhere else self.within, chosen, self.pattern]))


@dataclass(frozen=True)
class SearchCall(Backend):
    files: Location
    results: int
    embeddings: str | None
    levels_up: int
    """From the generated module to the project's root."""

    @property
    def target(self) -> Target:
        read = self.files.chosen.deps_read if self.files.chosen else frozenset[str]()
        sent = f", sent to {self.embeddings}" if self.embeddings else ""
        return Resource("read", "documents", self.files.shown + sent, read)

    @property
    def identity(self) -> object:
        return used({"search": self.files.shown, "results": self.results, "embeddings": self.embeddings})

    @property
    def settings(self) -> dict[str, object]:
        files = self.files
        return {"files": files.shown, "folder": files.chosen, "results": self.results, "embeddings": self.embeddings}

    @property
    def needs(self) -> Needs:
        files = self.files
        if files.anywhere:
            return Needs(("search",), model=self.embeddings, elsewhere=f"the documents in {files.shown}")
        pattern = f"**/{files.pattern}" if files.chosen and files.pattern else files.pattern
        return Needs(("search",), Documents(files.within, pattern), model=self.embeddings)

    @property
    def label(self) -> str:
        return f"search {self.files.shown}"

    def action(self, quote: Quote) -> str:
        return f"searches {quote(self.files.shown)}"

    def runner(self, module: ModuleWriter, tool: Tool, args_codec: str) -> str:
        search, files = module.namespace.use("agentc_runtime.compiled", "search", "_search"), self.files
        place = "__file__", literal(self.levels_up), literal(files.within)
        return call(
            f"{search}.Search",
            call(f"{search}.Files", *place, pattern=value(files.pattern or None), anywhere=value(files.anywhere)),
            results=literal(self.results),
            chosen=compiled_function(module, f"{tool.python_name}_folder", files.chosen, "str")
            if files.chosen
            else None,
            embeddings=value(self.embeddings),
        )

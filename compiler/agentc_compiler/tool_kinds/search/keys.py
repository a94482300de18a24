"""The keys of a `search` tool."""

from typing import Annotated

from agentc_compiler.spec.kind import KindKeys
from agentc_compiler.spec.reading.advice import table
from agentc_compiler.spec.reading.sections import Section, key
from agentc_compiler.spec.reading.values import FilePath, Text, number


class SearchSpec(Section):
    """A search of documents."""

    required = {"files": "_handbook"}
    habits = table(
        {
            "folder directory dir path documents docs glob": "files",
            "top_k k limit max_results": "results",
            "embedding embedding_model model": "embeddings",
        }
    )
    advice = table(
        {
            "language lang stemmer": "remove it: search works in any language",
            "chunk_size chunk_overlap": "remove it: documents are cut at their headings and paragraphs",
            "timeout description approval": "indent it less, so that it stands beside 'search'",
        }
    )

    files: FilePath | None = key(
        "A folder, or a pattern such as _docs/*.md, from this file. Deps may fill in a part of the folder."
    )
    results: Annotated[int, number(1, 50, whole=True)] | None = key("How many passages to return. The default is 5.")
    embeddings: Text | None = key("A model, as provider:name, to search by meaning too.")


class SearchKeys(KindKeys):
    example = "search"
    decides = ("params", "params_schema", "returns")
    advice = dict.fromkeys(SearchSpec.model_fields, "move it under 'search'")

    search: SearchSpec | None = key("Makes this a tool that finds passages in your documents.")

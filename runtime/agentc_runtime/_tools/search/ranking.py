"""The full-text index of passages, and ranking by it."""

import json
import math
from collections import Counter
from collections.abc import Mapping
from functools import lru_cache
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import TypedDict

import tantivy
from pydantic_core import from_json

from agentc_runtime._tools.search.reading.passages import Passage
from agentc_runtime._tools.search.terms import is_part_of_pieces, terms_of

_WEIGHTS = {"words": 1.0, "pieces": 0.5}
_LONGEST_QUERY = 2_000
_POSTINGS = {"words": 10_000, "pieces": 5_000}
"""A query takes its terms from the rarest on, until they occur in this many passages. Common ones cost most."""
_FEWEST_TERMS = 4
_PASSAGES = itemgetter(0)
_WRITER_BYTES = 128_000_000


class Found(TypedDict):
    source: str
    heading: str | None
    page: int | None
    text: str


def open_index(folder: Path) -> tantivy.Index:
    schema = tantivy.SchemaBuilder()
    schema.add_text_field("source", tokenizer_name="raw", index_option="basic")
    for field in _WEIGHTS:
        schema.add_text_field(field, tokenizer_name="whitespace", index_option="freq")
    schema.add_bytes_field("passage", stored=True)
    folder.mkdir(exist_ok=True)
    index = tantivy.Index(schema.build(), str(folder))
    index.config_reader("manual")
    return index


def replace_passages(index: tantivy.Index, by_source: Mapping[str, list[Passage]]) -> None:
    writer = index.writer(_WRITER_BYTES, 1)
    try:
        for source in by_source:
            writer.delete_documents_by_term("source", source)
        for source, passages in by_source.items():
            name = "".join(each if not each.isdigit() else " " for each in PurePosixPath(source).stem)
            for headings, page, text in passages:
                words, pieces = terms_of("\n".join([name, *headings, text]))
                found = Found(source=source, heading=headings[-1] if headings else None, page=page, text=text)
                document = tantivy.Document(source=source, words=words, pieces=pieces)
                document.add_bytes("passage", json.dumps(found, ensure_ascii=False).encode(errors="replace"))
                writer.add_document(document)
        writer.commit()
    finally:
        writer.wait_merging_threads()


class Ranking:
    """The index as it is now, whatever is written to it later."""

    def __init__(self, index: tantivy.Index) -> None:
        index.reload()
        searcher, schema = index.searcher(), index.schema
        self._searcher = searcher

        @lru_cache(2**15)
        def clause(field: str, term: str, times: int) -> tuple[int, tantivy.Query]:
            if field == "pieces" and is_part_of_pieces(term):
                query = tantivy.Query.regex_query(schema, field, f".?{term}.?")
                passages = searcher.search(query, 1).count  # type: ignore[attr-defined]
                rarity = math.log(1 + (searcher.num_docs - passages + 0.5) / (passages + 0.5))  # As in BM25.
                return passages, tantivy.Query.const_score_query(query, rarity * times)
            query = tantivy.Query.term_query(schema, field, term, "freq")
            return searcher.doc_freq(field, term), tantivy.Query.boost_query(query, _WEIGHTS[field] * times)

        self._clause = clause

    def best(self, query: str, count: int) -> list[Found]:
        """By the sum of BM25 over words and over their pieces."""
        chosen: list[tuple[tantivy.Occur, tantivy.Query]] = []
        for field, terms in zip(_WEIGHTS, terms_of(query[:_LONGEST_QUERY]), strict=True):
            clauses = [self._clause(field, term, times) for term, times in Counter(terms.split()).items()]
            postings = 0
            for taken, (passages, clause) in enumerate(sorted(filter(_PASSAGES, clauses), key=_PASSAGES)):
                if (postings := postings + passages) > _POSTINGS[field] and taken >= _FEWEST_TERMS:
                    break
                chosen.append((tantivy.Occur.Should, clause))
        return self._found(tantivy.Query.boolean_query(chosen), count) if chosen else []

    def everything(self) -> list[Found]:
        return self._found(tantivy.Query.all_query(), max(self._searcher.num_docs, 1))

    def _found(self, query: tantivy.Query, count: int) -> list[Found]:
        hits = self._searcher.search(query, count, count=False).hits
        return [from_json(self._searcher.doc(address)["passage"][0]) for _, address in hits]

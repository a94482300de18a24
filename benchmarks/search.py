"""Indexing and searching 1,000 and 10,000 documents, in CPU time, beside bm25s.

It needs bm25s and PyStemmer, which are not among the project's requirements: install them in a folder, and put that on
PYTHONPATH. A document is 150 made-up words, as frequent as Zipf's law has them, and a query is 10 words of a document.
"""

import random
import statistics
import time
from functools import partial
from itertools import accumulate
from pathlib import Path
from tempfile import TemporaryDirectory

import bm25s
import Stemmer

from agentc_runtime._tools.search.folder import Folder
from agentc_runtime._tools.search.index import Index

ROUNDS = 5
QUERIES = 200


def made_up_texts(count: int, chance: random.Random) -> list[str]:
    syllables = [a + b + c for a in "bcdfghlmnprstvw" for b in "aeiou" for c in ("", "", "n", "r", "s", "t", "l")]
    words = sorted(("".join(chance.choices(syllables, k=chance.randint(1, 4))) for _ in range(50_000)), key=len)
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    return [" ".join(chance.choices(words, cum_weights=weights, k=150)) for _ in range(count)]


def timed(work):
    start = time.process_time()
    result = work()
    return (time.process_time() - start) * 1000, result


def measure(count: int, project: Path) -> dict[str, float]:
    chance = random.Random(count)
    texts, folder = made_up_texts(count, chance), Folder(project / "docs", "", project)
    folder.path.mkdir()
    for number, text in enumerate(texts):
        (folder.path / f"{number}.txt").write_text(text)
    asked = [
        (" ".join(chance.sample(texts[n].split(), 10)), n) for n in chance.choices(range(count), k=ROUNDS * QUERIES)
    ]
    index, peer = Index(folder), bm25s.BM25()
    tokenize = partial(bm25s.tokenize, stemmer=Stemmer.Stemmer("english"), show_progress=False)

    def refresh():
        time.sleep(0.05)  # A file that has only just been written is looked at twice.
        return timed(lambda: index.snapshot(time.monotonic()))

    indexing, snapshot = refresh()
    figures = {"first index, ms": indexing}
    figures["bm25s: first index, ms"] = timed(lambda: peer.index(tokenize(texts), show_progress=False))[0]
    searches = {
        "": lambda query: int(snapshot.ranking.best(query, 5)[0]["source"].removesuffix(".txt")),
        "bm25s: ": lambda query: peer.retrieve(tokenize(query), k=5, show_progress=False).documents[0][0],
    }
    times, hits = {name: [] for name in searches}, dict.fromkeys(searches, 0)
    for start in range(ROUNDS):  # No query is asked twice.
        for name, search in searches.items():
            began = time.process_time()
            hits[name] += sum(search(query) == number for query, number in asked[start::ROUNDS])
            times[name].append((time.process_time() - began) * 1000 / QUERIES)
    for name in searches:
        figures[f"{name}a query, ms"] = statistics.median(times[name])
        figures[f"{name}right file first"] = hits[name] / len(asked)

    figures["looking for changes, ms"] = statistics.median(refresh()[0] for _ in range(ROUNDS))
    changes = []
    for number in range(ROUNDS):
        (folder.path / f"{number}.txt").write_text(texts[-1 - number])
        changes.append(refresh())
    figures["one changed file, ms"] = statistics.median(spent for spent, _ in changes)
    figures["files read for it"] = max(after.files_read for _, after in changes)
    return figures


if __name__ == "__main__":
    columns = []
    for count in (1_000, 10_000):
        with TemporaryDirectory() as temporary:
            columns.append(measure(count, Path(temporary).resolve()))
    print(f"{'documents':28}{'1,000':>12}{'10,000':>12}")
    for name in columns[0]:
        print(f"{name:28}{columns[0][name]:12.3f}{columns[1][name]:12.3f}")

"""Stores a corpus through the tools, and scores what searches find in it."""

from collections import defaultdict
from collections.abc import Iterable

from benchmarks.locomo import Corpus, Question
from benchmarks.server import Tools

LIMIT = 10
_BATCH = 100


class StoredCorpus:
    def __init__(self, tools: Tools, corpus: Corpus) -> None:
        self.questions = corpus.questions
        self._tools = tools
        # A repeated text is stored once, and stands for each of its turns.
        self._turns_of: dict[str, set[str]] = defaultdict(set)
        for start in range(0, len(corpus.items), _BATCH):
            items = corpus.items[start : start + _BATCH]
            reply = tools("create_memories", {"memories": [item.fields for item in items]})
            for item, result in zip(items, reply["results"], strict=True):
                self._turns_of[result["memory_id"]] |= item.turns

    def search(self, question: Question) -> list[str]:
        reply = self._tools("search_memory", {"query": question.text, "limit": LIMIT})
        return [memory["id"] for memory in reply["memories"]]

    def recall(self, question: Question, found: Iterable[str]) -> float:
        """The share of the question's evidence that these memories stand for."""
        turns = {turn for memory_id in found for turn in self._turns_of[memory_id]}
        return len(question.evidence & turns) / len(question.evidence)

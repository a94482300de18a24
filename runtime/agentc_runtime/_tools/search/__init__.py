"""Searching a folder of documents. `folder`, `tool` and `citations` import without the `search` extra."""

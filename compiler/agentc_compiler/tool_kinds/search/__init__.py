"""A tool that finds passages in a folder of documents."""

"""A project's folders, settings and files."""

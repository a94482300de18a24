"""Queries to SQLite and PostgreSQL."""

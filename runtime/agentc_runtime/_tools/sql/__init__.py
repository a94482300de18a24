"""Tools that query SQLite and PostgreSQL."""

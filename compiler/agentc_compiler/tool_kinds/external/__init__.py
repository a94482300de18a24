"""A tool whose result the application supplies."""

"""A tool that sends a request to a web service."""

"""A toolset made from an OpenAPI document."""

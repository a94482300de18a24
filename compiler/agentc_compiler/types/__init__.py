"""The type system: types in words, field maps and JSON Schema, and how types relate."""

"""Values that an author writes in YAML: plain parts are literal, texts are templates, and `{{ }}` keeps its type."""

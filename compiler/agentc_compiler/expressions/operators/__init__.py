"""What each operator takes and gives, and its Python."""

"""What each filter takes and gives, and its Python."""

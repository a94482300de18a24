"""Stage 4: the intermediate form to Python source, as a pure function."""

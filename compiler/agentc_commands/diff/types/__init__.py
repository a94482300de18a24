"""Changes to types, and whether they break the code that uses them."""

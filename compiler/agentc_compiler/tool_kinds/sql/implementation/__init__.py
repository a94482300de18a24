"""The intermediate form of databases and of what uses them."""

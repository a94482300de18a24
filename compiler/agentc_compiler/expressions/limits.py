"""How large a template may be. Each limit keeps clear of one in Python or its type checkers."""

BLOCK_DEPTH = 16
"""`if`, `for` and `include` inside one another."""
BRANCHES = 100
"""Of one `if`, and the parts of one chain of `and` or `or`."""
BRACKET_DEPTH = 16
EXPRESSION_DEPTH = 50
TAG_TOKENS = 2_000
EXPRESSION_CODE = 50_000
"""Characters of Python for one expression."""
TAGS = 5_000
CHARACTERS = 1_000_000
"""Like `TAGS`, counts an included file each time that it is included."""
MISTAKES = 50
"""After this many in one template, the rest go unreported."""

ASSUMED_SIZE = 10
"""The characters, digits or items of a value that is known only at run time, for estimating growth."""
GROWTH = 10_000_000
DIGITS = 300
EXPONENT = 25

"""The web page at /console, for people who decide on pauses and people who operate."""

from pathlib import Path

STATIC = Path(__file__).parent / "static"
SHARED_STATIC = STATIC / "shared"
"""The timeline, the forms and their styles, which the playground serves too."""

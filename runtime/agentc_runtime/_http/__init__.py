"""HTTP for the model adapters: addresses and their secrets, connection pools, failures and transport retries."""

import sys

# httpx loads its own command line wherever rich is installed, which would add a tenth to every start.
sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]

"""HTTP for the model adapters: addresses and their secrets, connection pools, failures and transport retries."""

"""Running agents for others: the driver of runs, their storage, and serving."""

"""The built-in capabilities. They use nothing of a run that a user's own cannot."""

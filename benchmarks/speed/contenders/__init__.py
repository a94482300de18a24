"""Each has `over_http`, and some `in_process`. Both give a function that makes one run and returns its output."""

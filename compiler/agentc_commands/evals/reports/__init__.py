"""An eval's result for a terminal, a program, CI and a manager. Each is written from what `summarise` gives."""

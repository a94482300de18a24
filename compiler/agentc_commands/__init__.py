"""What is built on the compiler: the command line, tests, batches, reviews and the playground."""

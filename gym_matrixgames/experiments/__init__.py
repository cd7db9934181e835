"""The reproduction and the benchmark as data: running, storing and statistics."""

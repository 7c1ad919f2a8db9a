"""Long studies and timings. Run them with `python -m benchmarks`."""

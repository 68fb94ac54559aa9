"""Speed and memory, beside peers. `make bench` runs these; docs/performance.md has the method."""

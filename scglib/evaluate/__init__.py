"""The papers' experiments, run in this process. docs/results.md reports them."""

"""The grid paper's two tasks, trained and tested in this process. docs/results.md reports them."""

"""Each stage as tasks that read and write files themselves, so that any `Workers` can run them."""

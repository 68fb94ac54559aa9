"""Training's passes over the documents, as tasks."""

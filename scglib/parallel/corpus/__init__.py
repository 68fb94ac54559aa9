"""The tasks that read records, and annotate the new ones into a corpus."""

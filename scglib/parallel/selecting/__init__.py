"""Find which of a corpus's documents a selection takes."""

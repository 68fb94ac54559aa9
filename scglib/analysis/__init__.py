"""What a trained grid, and sketches, make of new documents. docs/using.md describes each result."""

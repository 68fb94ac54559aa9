"""Learn storylines by tasks. docs/storylines.md gives the method."""

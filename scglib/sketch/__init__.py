"""Conditional Random Sampling (Kjersten & Van Durme 2012, after Li & Church 2007)."""

"""Correct a stored model's storylines: their names, their borders and their steps."""

"""The Sequential Counting Grid (Srivastava & Jojic 2018), on arrays.

Tables over words and cells are word-major, (vocabulary, cells), so a token touches one row.
"""

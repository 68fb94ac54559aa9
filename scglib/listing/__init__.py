"""What a model's storylines amount to in some documents: members, shares, words and quotations."""

"""Say what the measure of order allows one to claim."""

from scglib.schema import Order
from scglib.util.wording import counted

LEAST_TESTED = 5  # documents; in fewer, no accuracy is clear of chance


def unfolds(order: Order | None) -> bool:
    return order is not None and order["found"]


def verdict(order: Order | None) -> str:
    if order is None:
        return "Order was not measured for this model, so its layers may be topics, not position."
    if order["one_sentence"] > 0.5:
        return (
            f"No order was found: {order['one_sentence']:.0%} of the documents have one sentence."
        )
    if order["accuracy"] is None or order["documents"] < LEAST_TESTED:
        return "The grid's order was not tested: too few different documents could be held out."
    measured = (
        f"an unseen document reads better as written than shuffled {order['accuracy']:.0%} of the "
        f"time ({order['low']:.0%} to {order['high']:.0%}, in "
        f"{counted(order['documents'], 'document')})"
    )
    if not order["found"]:
        return f"No order was found: {measured}, which is too close to chance."
    return f"Order was found: {measured}."

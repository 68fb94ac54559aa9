import pyarrow as pa
import pytest

from scglib.util.masking import masked, need_masks

PRIVATE = {
    "Write to jo.o'neil+bills@mail.example.co.uk.": "Write to [email].",
    "It is zoë @ example.org , thanks": "It is [email] , thanks",
    "My card is 4111111111111111.": "My card is [number].",
    "Use 4111 1111 1111 1111, please.": "Use [number], please.",
    "Use 4000-2000-1900-2010 now.": "Use [number] now.",
    "Amex 3782 822463 10005": "Amex [number]",
    "IBAN DE89370400440532013000": "IBAN DE[number]",
    "GB29 NWBK 6016 1331 9268 19": "GB29 NWBK [number]",
    "Call +1 (415) 555-0132.": "Call [number].",
    "Call (415) 555-0132 or 415.555.0132.": "Call [number] or [number].",
    "Call 555-0132 at 10:30.": "Call [number] at 10:30.",
    "Au 01 23 45 67 89 ou 01.23.45.67.89": "Au [number] ou [number]",
    "Ring 612 345 678.": "Ring [number].",
    "Mine is 078-05-1120.": "Mine is [number].",
    "Sort code 20-45-67, account 31926819.": "Sort code [number], account [number].",
    "It is 4821.": "It is [number].",
    "It's 1234.": "It's [number].",
    "It is 0042.": "It is [number].",
    "It is 4 8 2 1.": "It is [number].",
    "My PIN is 1987.": "My PIN is [number].",
    "Change my pin to 2000": "Change my pin to [number]",
    "My PIN is 4821 people said": "My PIN is [number] people said",
    "Use account 12345678 EUR.": "Use account [number] EUR.",
    "My account number is 12.345.678": "My account number is [number]",
    "The CVV is 737.": "The CVV is [number].",
    "The card ending in 2019 expires 12/25.": "The card ending in [number] expires 12/25.",
    "Send $50 to 88213345.": "Send $50 to [number].",
    "It is 4111 1111 1111 2019: is it not?": "It is [number]: is it not?",
    "Order #583920: late.": "Order #[number]: late.",
    "Her number 5551234567: no answer.": "Her number [number]: no answer.",
    "رقمي ٠٥٥١٢٣٤٥٦٧": "رقمي [number]",
}
ORDINARY = [
    "She was born in 1987, and served 2001-2009 and 2011–15.",
    "The town was founded in 1066, and grew in the 1990s.",
    "I opened the account in 2019.",
    "On 2024-01-31 10:30:15, 31.01.2024, 1/31/24, 31-01-2024 and January 5 2024.",
    "It cost $1250, £12345, 4821.50, 1,234,567.89, 1.234,56 € or 3750 dollars.",
    "Some 2500 came, then 125000, and then 1 200 000.",
    "It costs 3564, or 3550 a month, at 1517 21st Street.",
    "My account is 1250 euros short.",
    "Rooms 100-200 lost 3-1, by 12.5%, on flight 447 at 6 pm.",
    "Meet me @ 5.30, or ask @support.",
    "",
]


@pytest.mark.parametrize(("text", "shown"), PRIVATE.items())
def test_addresses_and_long_numbers_are_masked(text, shown):
    assert masked(text) == shown


@pytest.mark.parametrize("text", ORDINARY)
def test_years_dates_and_amounts_stay(text):
    assert masked(text) == text


def test_the_texts_that_need_masks_are_told_from_the_others():
    texts = pa.array([*PRIVATE, *ORDINARY, None])
    assert need_masks(texts).tolist() == [True] * len(PRIVATE) + [False] * (len(ORDINARY) + 1)

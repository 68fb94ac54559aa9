"""Hide e-mail addresses and long numbers in text that is quoted for show."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

EMAIL, NUMBER = "[email]", "[number]"
LEAST_DIGITS = 4  # of a number that is masked, as a PIN has
MOST_IN_AN_AMOUNT, LEAST_IN_AN_ACCOUNT = 9, 7  # digits
CONTEXT = 50  # characters before a number that may say what it is

_MAY_HAVE_ONE = r"@|\p{Nd}\P{Nd}{0,3}\p{Nd}\P{Nd}{0,3}\p{Nd}"  # true of all that is masked
# For Arrow, which rules out the commonest case quickly: a year among words, and nothing to name it.
_LONE_YEAR = r"(^|[\pL,;] \(?)(1[5-9]|20)[0-9]{2}( ?\pL|\)?[,;] |\)?\.?$|\) \pL)"
_SECRETS = "pin|cvv|cvc|otp|passcode|password|security code"
_ACCOUNTS = "account|acct|card|code|digits|phone"
_MAY_NAME_ONE = rf"(?i)\b({_SECRETS}|{_ACCOUNTS})\b"
_DIGIT = re.compile(r"\d")
_ADDRESS = re.compile(r"\w[\w.%+'-]{0,63}(?:@| @ )(?:[\w-]{1,63}\.)+[^\W\d_]{2,}")

_DAY, _MONTH, _YEAR = "(?:[012]?[0-9]|3[01])", "(?:0?[1-9]|1[012])", "(?:1[0-9]|20)[0-9]{2}"
_NUMBERS = re.compile(
    rf"""
    (?= [\d+(] ) (?:
    (?P<readable>
        (?: {_YEAR} [-/.] {_MONTH} [-/.] {_DAY}
          | (?: {_DAY} [-/.] {_MONTH} | {_MONTH} [-/.] {_DAY} ) [-/.] (?: {_YEAR} | \d\d )
          | {_YEAR} [-–/] \d\d
          | [1-9]\d{{0,2}} (?: [,.]\d{{3}} ){{1,3}} (?: [.,]\d\d? )?    # 1,234,567.89
          | \d{{1,7}} [.,] \d\d? | \d{{1,2}} \. \d+                     # 4821.50, 3.14159
        ) (?! [-–.]?\d )
      | \d\d? : \d\d (?: :\d\d (?:\.\d+)? )? (?!\d)
    )
    | \+? (?: \(\d+\) \s? )? \d+
      (?: (?: \s?[-–‑]\s? | \s?\(\d+\)\s? | [\s.] ) \d+ (?! :?\d | (?:st|nd|rd|th)\b ) )*
    )
    """,
    re.VERBOSE,
)
_CURRENCY = r"[$€£¥₹]|\b(?:usd|eur|gbp|chf|rs)\.?"
_BEFORE_AN_AMOUNT = re.compile(
    rf"(?:{_CURRENCY}|\b(?:costs?|worth|(?:price|rent|balance) (?:is|was|of)))\s?$", re.IGNORECASE
)
_AFTER_AN_AMOUNT = re.compile(
    rf"\s?(?:%|(?:{_CURRENCY})(?!\s?\w)|(?:dollar|dlr|buck|euro|pound|yen|rupee|franc|cent|point"
    r"|tonne|ton|kg|km|mile|metre|meter|feet|year|people"
    r"|(?:a|per) (?:day|night|week|month|year))s?\b)",
    re.IGNORECASE,
)
_BEFORE_A_SECRET = re.compile(
    rf"\b(?:{_SECRETS})\b(?:\W+[^\W\d]+){{0,2}}\W*$",
    re.IGNORECASE,
)
_BEFORE_AN_ACCOUNT = re.compile(
    rf"\b(?:{_ACCOUNTS})"
    r"(?:\W+(?:is|s|was|are|number|no|(?:ends|ending)(?: in| with)?))*\W*$",
    re.IGNORECASE,
)
_DOTTED_ACCOUNT = re.compile(r"\d+(?:\.\d{3}){2,}")
_BEFORE_A_YEAR = re.compile(r"\b(?:in|since|from|until|by|of|year|around|c\.)\s$", re.IGNORECASE)


def masked(text: str) -> str:
    """Return a text with a mask for each address, and for each card, account, telephone or PIN.

    Years, dates, times and amounts stay. Mask a text before cutting it short.

    >>> masked("In 2019 I paid $1250 from 4111 1111 1111 1111, says jo@example.com.")
    'In 2019 I paid $1250 from [number], says [email].'
    """
    if "@" in text:
        text = _ADDRESS.sub(EMAIL, text)
    if not _DIGIT.search(text):
        return text
    return _NUMBERS.sub(lambda found: NUMBER if _identifies(found) else found[0], text)


def need_masks(texts: pa.Array) -> np.ndarray:
    """Tell which texts `masked` would change."""
    suspects = pc.match_substring_regex(texts, _MAY_HAVE_ONE).fill_null(False)
    needs, some = np.array(suspects, bool), texts.filter(suspects)
    but_years = pc.replace_substring_regex(some, _LONE_YEAR, r"\1year\3")
    needs[needs.copy()] = pc.or_(
        pc.match_substring_regex(but_years, _MAY_HAVE_ONE),
        pc.match_substring_regex(some, _MAY_NAME_ONE),
    )
    suspects = texts.filter(pa.array(needs))
    needs[needs.copy()] = [masked(text) != text for text in suspects.to_pylist()]
    return needs


def _identifies(found: re.Match[str]) -> bool:
    """Tell whether some groups of digits may be someone's own, by their shape and their context."""
    if len(found[0]) < LEAST_DIGITS - 1:
        return False
    groups = re.findall(r"\d+", found[0])
    digits = sum(map(len, groups))
    before = found.string[max(found.start() - CONTEXT, 0) : found.start()]
    is_secret = bool(_BEFORE_A_SECRET.search(before))
    is_named = is_secret or bool(_BEFORE_AN_ACCOUNT.search(before))
    if found["readable"]:
        return is_named and bool(_DOTTED_ACCOUNT.fullmatch(found[0]))
    if digits < LEAST_DIGITS:  # as the code on the back of a card is
        return digits == LEAST_DIGITS - 1 and is_secret and not _BEFORE_AN_AMOUNT.search(before)
    if digits <= MOST_IN_AN_AMOUNT:
        has_unit = _AFTER_AN_AMOUNT.match(found.string, found.end())
        is_surely_own = is_secret or (is_named and digits >= LEAST_IN_AN_ACCOUNT)
        if _BEFORE_AN_AMOUNT.search(before) or (has_unit and not is_surely_own):
            return False
    return is_named or not _is_ordinary(groups, before)


def _is_ordinary(groups: list[str], before: str) -> bool:
    """Tell whether these are only years, round numbers and a few short ones."""
    first_year = 1000 if _BEFORE_A_YEAR.search(before) else 1500
    long = [group for group in groups if len(group) >= LEAST_DIGITS]
    short = [group for group in groups if len(group) < LEAST_DIGITS]
    if not long:
        is_round = groups[-1] == "000" and len(groups) <= 3
        return is_round or len(groups) <= 2  # "100-200" is a range
    if len(groups) > 2 or any(len(group) == 3 for group in short):
        return False
    return all(_is_round(own) or (len(own) == 4 and first_year <= int(own) < 2100) for own in long)


def _is_round(number: str) -> bool:
    """As 2500 and 125000 are."""
    significant = len(number.rstrip("0"))
    return number[0] != "0" and len(number) <= 7 and significant <= min(len(number) - 2, 3)

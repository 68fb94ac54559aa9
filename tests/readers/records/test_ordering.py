"""The values of --order-by are put in their true order, or in none."""

import pytest

from scglib.readers.records.forms import form_of
from scglib.readers.records.ordering import NoOrderError, fault_in, moments_of


@pytest.mark.parametrize(
    "values",
    [
        ["2", "9", "10"],
        ["-1.5", "0", "1e3"],
        ["999", "1,000", "12,000"],
        ["0,5", "1,25", "10,0"],
        ["9007199254740992", "9007199254740993"],
        ["1704456000123", "1704456001", "2024-01-05T12:00:02Z"],
        ["1704456000123", "1704456001"],
        ["2024-01-01T23:00:00+05:00", "2024-01-01T19:00:00Z"],
        ["2024-05-14 15:00 UTC+02:00", "2024-05-14 09:05 UTC-4", "2024-05-14 18:40 GMT+0530"],
        ["2024-05-14 19:00:00 JST", "2024-05-14 10:05:00 UTC", "2024-05-14 12:10 +0200 CEST"],
        ["2024-11-03 01:56 EDT", "2024-11-03 01:00 EST", "2024-11-03 00:30 CST"],
        ["2024-05-14 09:00 IST", "2024-05-14 10:00 IST"],
        ["2024-05-14 23:00 IST", "2024-05-17 01:00 UTC"],
        ["Wed Jan 17 2024 10:00:00 GMT+0100 (Ora standard)", "Thu Jan 18 2024 09:00:00 GMT+0100"],
        ["Wed Oct 10 20:19:24 +0200 2018", "Wed Oct 10 19:00:00 UTC 2018"],
        ["Tue, 14 May 2024 15:00:00 +0200", "Tue, 14 May 2024 13:05:00 GMT"],
        ["2024-05-14T15:00+02:00[Europe/Paris]", "20240514T130500Z"],
        ["25/12/1999", "02/01/2000", "01/02/2000"],
        ["12/25/1999 9:05", "12/25/1999 10:00", "1/2/2000 8:00"],
        ["12/25/99, 9:05 PM", "12/26/99, 12:05 AM", "12/26/99, 1:00 PM"],
        ["31.1.2024 9.05", "31.1.2024 10.00", "1.2.2024 8.00"],
        ["2024/1/5 9:00", "2024/1/5 10:00", "2024/1/12 8:00"],
        ["9:59 AM", "12:01 PM", "1:00 PM"],
        ["23:56", "00:15"],
        ["11:58 PM", "12:03 AM"],
        ["00:15", "23:56", "24:10"],
        ["9:58", "10:02", "1:00:00"],
        ["10:02", "10:02:30", "10:03"],
        ["Dec 9, 2023", "Apr 1, 2024"],
        ["Dec 31 23:58", "Jan 1 00:03"],
        ["Feb 29 10:00", "Apr 2 09:00"],
        ["20s", "40s", "1m0s", "1h 2m"],
        ["0 days 23:00:00", "1 days 01:00:00"],
        ["m9", "m10", "m100"],
        ["1.2.9", "1.2.10", "1.10.1"],
    ],
)
def test_numbers_and_times_sort_as_such(values):
    form = form_of(values)
    assert [fault_in(value, form) for value in values] == [None] * len(values)
    keys = moments_of(values[::-1], form).keys[::-1]
    assert keys == sorted(set(keys))


@pytest.mark.parametrize(
    "value",
    [
        "30/09/2024 à 22:39",
        "2024/1/5 下午1:10",
        "2024年1月5日",
        "17 Mär 2024",
        "3 janvier 2024",
        "14h05",
        "Mon 10:00",
        "Tuesday",
        "3 minutes ago",
        "31/02/2024",
        "2024-13-01 10:00",
    ],
)
def test_what_looks_like_a_time_and_cannot_be_read_is_not_sorted_as_a_name(value):
    assert "could not be read as a time" in fault_in(value, frozenset())


@pytest.mark.parametrize("value", ["n/a", "second", "IV"])
def test_a_word_has_no_order(value):
    assert "neither a number nor a time" in fault_in(value, frozenset())


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (["01/02/2024", "02/01/2024"], "which part of .* is the month"),
        (["2024-05-14 15:30 IST", "2024-05-14 10:05 UTC"], 'the zone "IST" is not known'),
        (["2024-05-14 15:30 CST", "2024-05-14 10:05 UTC"], 'the zone "CST" is not known'),
        (["2024-05-14 15:30", "2024-05-14T10:05Z"], "some have no zone"),
        (["Oct 1 10:00", "Feb 1 10:00"], "have no year"),
        (["10:00", "2024-05-14 09:00"], "do not all have a date"),
        (["7", "2024-05-14"], "not of one kind"),
        (["7", "m8"], "not of one kind"),
    ],
)
def test_values_that_can_be_read_in_two_orders_have_none(values, message):
    with pytest.raises(NoOrderError, match=message):
        moments_of(values, form_of(values))


@pytest.mark.parametrize(("other", "is_rising"), [("25/01/2024", True), ("01/25/2024", False)])
def test_another_row_of_the_column_says_which_part_is_the_day(other, is_rising):
    one, later = moments_of(["12/01/2024", "01/02/2024"], form_of([other])).keys
    assert (one < later) == is_rising

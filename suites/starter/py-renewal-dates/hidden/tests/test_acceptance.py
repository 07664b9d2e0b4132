import unittest
from datetime import date
from itertools import islice

from renewals.schedule import Pause, Subscription, billing_dates, next_billing_date


def first(count, started, months=1, pauses=()):
    pauses = tuple(Pause(*map(date.fromisoformat, pause)) for pause in pauses)
    dates = billing_dates(Subscription(date.fromisoformat(started), months, pauses))
    return " ".join(map(str, islice(dates, count)))


class AcceptanceTest(unittest.TestCase):
    def test_returns_to_the_day_it_started_on(self):
        self.assertEqual(first(4, "2023-01-31"), "2023-01-31 2023-02-28 2023-03-31 2023-04-30")
        self.assertEqual(first(4, "2023-12-30"), "2023-12-30 2024-01-30 2024-02-29 2024-03-30")

    def test_a_start_at_the_end_of_a_short_month_keeps_its_day(self):
        self.assertEqual(first(3, "2023-02-28"), "2023-02-28 2023-03-28 2023-04-28")

    def test_longer_periods(self):
        self.assertEqual(first(3, "2023-11-30", 3), "2023-11-30 2024-02-29 2024-05-30")
        self.assertEqual(next_billing_date(Subscription(date(2020, 2, 29), 12), date(2023, 6, 1)), date(2024, 2, 29))

    def test_skips_the_dates_in_a_pause(self):
        pauses = [("2023-02-10", "2023-03-20"), ("2023-05-01", "2023-05-11")]
        self.assertEqual(first(3, "2023-01-10", 1, pauses), "2023-01-10 2023-04-10 2023-06-10")

    def test_bills_once_on_the_day_a_pause_ends(self):
        pauses = [("2023-02-01", "2023-03-10")]
        self.assertEqual(first(3, "2023-01-10", 1, pauses), "2023-01-10 2023-03-10 2023-04-10")

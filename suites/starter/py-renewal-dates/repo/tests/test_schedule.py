import unittest
from datetime import date

from renewals.schedule import Subscription, next_billing_date


class ScheduleTest(unittest.TestCase):
    def test_bills_monthly(self):
        self.assertEqual(next_billing_date(Subscription(date(2023, 1, 15)), date(2023, 3, 15)), date(2023, 4, 15))

    def test_bills_a_short_month_on_its_last_day(self):
        self.assertEqual(next_billing_date(Subscription(date(2023, 1, 31)), date(2023, 2, 1)), date(2023, 2, 28))

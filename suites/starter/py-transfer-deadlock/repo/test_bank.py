import unittest

from bank import Bank, InsufficientFunds


class BankTest(unittest.TestCase):
    def test_moves_no_more_than_there_is(self):
        bank = Bank({"a": 100, "b": 0}, lambda *_: None)
        bank.transfer("a", "b", 70)
        self.assertRaises(InsufficientFunds, bank.transfer, "a", "b", 70)
        self.assertEqual((bank.balance("a"), bank.balance("b")), (30, 70))

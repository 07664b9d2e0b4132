import threading
import unittest

from bank import Bank

PATIENCE_S = 5


class AcceptanceTest(unittest.TestCase):
    def race(self, transfers, wait_s=0.3):
        """Holds each transfer in its audit until all are there, or for `wait_s` if the bank keeps them apart."""
        meeting = threading.Barrier(len(transfers))
        self.audits, self.errors = [], []

        def audit(source, target, cents):
            self.audits.append(cents)
            try:
                meeting.wait(wait_s)
            except threading.BrokenBarrierError:
                pass
            if cents == 13:
                raise OSError("The audit log is full.")

        def transfer(*arguments):
            try:
                bank.transfer(*arguments)
            except Exception as error:
                self.errors.append(type(error).__name__)

        bank = Bank(dict.fromkeys("abcd", 100), audit)
        threads = [threading.Thread(target=transfer, args=each, daemon=True) for each in transfers]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join(wait_s + PATIENCE_S)
            self.assertFalse(thread.is_alive(), "A transfer is stuck.")
        self.did_meet = not meeting.broken
        return [bank.balance(name) for name in "abcd"]

    def test_competing_transfers_cannot_overdraw(self):
        balances = self.race([("a", "b", 70), ("a", "c", 70)])
        self.assertEqual((balances[0], sum(balances)), (30, 400))
        self.assertEqual((self.errors, self.audits), (["InsufficientFunds"], [70]))

    def test_opposite_transfers_end(self):
        self.assertEqual(self.race([("a", "b", 10), ("b", "a", 30)]), [120, 80, 100, 100])

    def test_ring_of_transfers_ends(self):
        self.assertEqual(self.race([("a", "b", 1), ("b", "c", 2), ("c", "a", 4)]), [103, 99, 98, 100])

    def test_unrelated_transfers_overlap(self):
        self.assertEqual(self.race([("a", "b", 1), ("c", "d", 2)], PATIENCE_S), [99, 101, 98, 102])
        self.assertTrue(self.did_meet)

    def test_failed_audit_moves_nothing_and_holds_nothing(self):
        self.assertEqual(self.race([("a", "b", 13), ("a", "b", 5)]), [95, 105, 100, 100])
        self.assertEqual(self.errors, ["OSError"])

    def test_refuses_a_transfer_to_the_same_account(self):
        self.assertEqual(self.race([("a", "a", 1)]), [100] * 4)
        self.assertEqual((self.errors, self.audits), (["ValueError"], []))

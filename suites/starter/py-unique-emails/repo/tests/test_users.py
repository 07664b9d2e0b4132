import unittest

from accounts.database import connect
from accounts.users import sign_up


class UsersTest(unittest.TestCase):
    def test_each_user_gets_an_id(self):
        db = connect(":memory:")
        self.addCleanup(db.close)
        self.assertNotEqual(sign_up(db, "a@example.com", "2024-01-01"), sign_up(db, "b@example.com", "2024-01-01"))

import sqlite3
import tempfile
import unittest
from contextlib import closing

from accounts.database import connect
from accounts.users import sign_up

IN_PRODUCTION = """
CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT NOT NULL, created TEXT NOT NULL);
CREATE TABLE orders (id INTEGER PRIMARY KEY, user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    cents INTEGER NOT NULL, approved_by INTEGER REFERENCES users ON DELETE SET NULL);
CREATE TABLE members (team TEXT NOT NULL, user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
    role TEXT NOT NULL, PRIMARY KEY (team, user_id));
INSERT INTO users VALUES (1, 'a@example.com', '2024-03-01'), (2, ' A@example.com', '2024-01-01'),
    (3, 'a@EXAMPLE.com ', '2024-01-01'), (4, 'B@example.com', '2023-01-01');
INSERT INTO orders VALUES (1, 1, 100, 4), (2, 2, 200, NULL), (3, 4, 300, 3);
INSERT INTO members VALUES ('ops', 1, 'editor'), ('ops', 2, 'viewer'), ('web', 1, 'owner'), ('web', 3, 'viewer'),
    ('art', 2, 'owner'), ('art', 3, 'editor'), ('ops', 4, 'viewer');
PRAGMA user_version = 2;
"""


class AcceptanceTest(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = folder.name + "/accounts.db"
        with closing(sqlite3.connect(path)) as old:
            old.executescript(IN_PRODUCTION)
        connect(path).close()
        self.db = connect(path)
        self.addCleanup(self.db.close)

    def rows(self, query):
        return sorted(self.db.execute(query))

    def test_the_earliest_user_stays(self):
        self.assertEqual(self.rows("SELECT id, email FROM users"), [(2, "a@example.com"), (4, "b@example.com")])

    def test_orders_and_approvals_move(self):
        orders = self.rows("SELECT id, user_id, cents, approved_by FROM orders")
        self.assertEqual(orders, [(1, 2, 100, 4), (2, 2, 200, None), (3, 4, 300, 2)])

    def test_the_highest_role_stays(self):
        members = self.rows("SELECT team, user_id, role FROM members")
        self.assertEqual(members, [("art", 2, "owner"), ("ops", 2, "editor"), ("ops", 4, "viewer"), ("web", 2, "owner")])

    def test_the_database_refuses_a_second_user(self):
        with self.assertRaises(sqlite3.IntegrityError):
            self.db.execute("INSERT INTO users (email, created) VALUES ('b@example.com', '2025-01-01')")

    def test_sign_up(self):
        new = sign_up(self.db, " C@example.com", "2025-01-01")
        self.assertEqual(sign_up(self.db, "A@example.com ", "2025-01-01"), 2)
        self.assertIn((new, "c@example.com"), self.rows("SELECT id, email FROM users"))
        self.assertIn((2, "2024-01-01"), self.rows("SELECT id, created FROM users"))

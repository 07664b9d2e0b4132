import sqlite3

MIGRATIONS = [
    """
    CREATE TABLE users (id INTEGER PRIMARY KEY, email TEXT NOT NULL, created TEXT NOT NULL);
    CREATE TABLE orders (
        id INTEGER PRIMARY KEY,
        user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
        cents INTEGER NOT NULL
    );
    """,
    """
    CREATE TABLE members (
        team TEXT NOT NULL,
        user_id INTEGER NOT NULL REFERENCES users ON DELETE CASCADE,
        role TEXT NOT NULL,
        PRIMARY KEY (team, user_id)
    );
    ALTER TABLE orders ADD COLUMN approved_by INTEGER REFERENCES users ON DELETE SET NULL;
    """,
]


def connect(path):
    db = sqlite3.connect(path)
    db.execute("PRAGMA foreign_keys = ON")
    (applied,) = db.execute("PRAGMA user_version").fetchone()
    for number, script in enumerate(MIGRATIONS[applied:], applied + 1):
        db.executescript(f"BEGIN; {script}; PRAGMA user_version = {number}; COMMIT;")
    return db

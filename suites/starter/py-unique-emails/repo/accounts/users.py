def sign_up(db, email, created):
    with db:
        return db.execute("INSERT INTO users (email, created) VALUES (?, ?)", (email, created)).lastrowid

"""Users, their orders and their teams."""

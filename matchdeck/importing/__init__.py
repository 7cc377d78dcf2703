"""Reading people and swipes from files, as they come, into Postgres."""

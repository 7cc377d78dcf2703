"""The page on which moderators work. It is plain files, and calls the admin routes."""

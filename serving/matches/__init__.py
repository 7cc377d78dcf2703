"""The inbox: a person's matches, and ending one."""

"""A person's rights to their data: to have a copy, and to have it erased."""

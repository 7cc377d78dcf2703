"""The health of an installation and what it holds, read without changing anything."""

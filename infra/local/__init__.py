"""The embedded stack: real servers as child processes, with no root and no Docker."""

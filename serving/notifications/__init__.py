"""Delivery of the outbox: frames to open sockets, and pushes to devices."""

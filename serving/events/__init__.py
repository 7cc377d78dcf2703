"""Live events: the WebSocket, and the Redis channels behind it."""

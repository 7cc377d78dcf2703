"""Messages, read positions, and the safety policy that screens them."""

"""A person's own profile, and the card that others see."""

"""What moderators do: the report queue, bans and boosts, with a log of it all."""

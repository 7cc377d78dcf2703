"""What moderators do: the queue, removals, sanctions and boosts, with a log of it all."""

"""Markets in which to compare ways of ranking, through the real deck builder."""

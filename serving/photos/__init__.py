"""Photos: cleaned on arrival, stored privately, served by signed URLs."""

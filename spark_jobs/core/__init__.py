"""What every job stands on: the session, the lake, leases and the record of runs."""

"""The command line, import, the demo and its market simulator."""

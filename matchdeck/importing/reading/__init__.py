"""The one reader: a file in any accepted form, as checked columns of Arrow values."""

"""Users' tables: a file to rows, rows to columns, and columns to times and numbers."""

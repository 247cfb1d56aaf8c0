"""What a sweep returns: its runs, their statistics, and tables, figures and files."""

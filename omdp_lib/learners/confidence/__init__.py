"""Confidence sets for unknown transitions: the counts, the sets, and optimistic plans in them."""

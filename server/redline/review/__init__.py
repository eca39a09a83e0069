"""Proposals and their review. Does no I/O of its own: a `Reviewer` does that for it."""

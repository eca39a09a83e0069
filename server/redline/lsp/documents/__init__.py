"""The editor's documents: their mirror, and whether it can be trusted."""

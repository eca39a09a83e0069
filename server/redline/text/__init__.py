"""Pure text: lines, positions, matching and diffs. Knows nothing of files or proposals."""

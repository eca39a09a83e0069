"""The disk: paths and the fence, reading and writing files, and the history."""

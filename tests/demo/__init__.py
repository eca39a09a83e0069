"""`make demo`: a sample project, and a scripted agent that proposes edits to it."""

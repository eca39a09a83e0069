"""`redline setup`: connects an agent to a project, and takes that back."""

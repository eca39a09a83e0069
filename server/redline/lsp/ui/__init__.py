"""What the developer sees and does in the editor."""

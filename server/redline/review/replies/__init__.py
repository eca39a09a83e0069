"""What agents are told, in words."""

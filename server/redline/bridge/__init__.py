"""The local connection between an agent's process and a reviewer."""

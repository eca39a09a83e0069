"""What an agent sees: the tools, the MCP server and per-agent set-up."""

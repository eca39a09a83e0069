"""The `redline` command. Each subcommand imports only what it needs."""

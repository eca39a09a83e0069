"""The reviewer that runs in a terminal, on files on disk."""

"""Each agent's own edit tools. The hook needs them without loading the rest of set-up."""

EDIT_TOOLS = {
    "claude": ("Edit", "Write"),
    "codex": ("apply_patch",),
    "gemini": ("replace", "write_file"),
    "opencode": ("edit", "write", "apply_patch"),
    "cursor": ("Write",),
}

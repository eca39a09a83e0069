"""The agents that set-up knows."""

from redline.setup.agents.base import Agent
from redline.setup.agents.claude import Claude
from redline.setup.agents.codex import Codex
from redline.setup.agents.cursor import Cursor
from redline.setup.agents.gemini import Gemini
from redline.setup.agents.opencode import Opencode

AGENTS: dict[str, Agent] = {
    agent.name: agent for agent in (Claude(), Codex(), Gemini(), Opencode(), Cursor())
}

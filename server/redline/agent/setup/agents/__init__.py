"""The agents that set-up knows."""

from redline.agent.setup.agents.base import Agent
from redline.agent.setup.agents.claude import Claude
from redline.agent.setup.agents.codex import Codex
from redline.agent.setup.agents.cursor import Cursor
from redline.agent.setup.agents.gemini import Gemini
from redline.agent.setup.agents.opencode import Opencode

AGENTS: dict[str, Agent] = {
    agent.name: agent for agent in (Claude(), Codex(), Gemini(), Opencode(), Cursor())
}

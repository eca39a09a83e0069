-- Holds the waiting proposals, and announces new ones.

local messages = require("redline.messages")

local M = {}
M.proposals = {} -- by id

function M.update(params)
  local known, newest = M.proposals, nil
  M.proposals = {}
  for _, proposal in ipairs(params.proposals) do
    M.proposals[proposal.id] = proposal
    newest = not known[proposal.id] and proposal.files[1] and proposal or newest
  end
  if newest then
    local more = #newest.files > 1 and (" and %d more"):format(#newest.files - 1) or ""
    local name = newest.files[1].name
    messages.say(("Redline: %s proposes a change to %s%s"):format(newest.agent, name, more))
  end
  vim.cmd("redrawstatus!")
end

return M

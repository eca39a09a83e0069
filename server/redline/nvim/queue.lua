-- Holds the waiting proposals, puts what they do into words, and announces new ones.

local messages = require("redline.messages")

local M = {}
M.proposals = {} -- by id

--- The proposal's entry for a document.
function M.file(proposal, uri)
  return vim.iter(proposal.files):find(function(file)
    return file.uri == uri or vim.list_contains(file.openAs, uri)
  end)
end

--- As in "move a to b". Nil for a file whose text is all that changes.
function M.operation(file)
  if file.movesTo ~= "" then
    return ("move %s to %s"):format(file.name, file.movesTo)
  elseif file.deletes then
    return "delete " .. file.name
  elseif file.creates then
    return "create " .. file.name
  end
end

local function summary(proposal)
  local files = proposal.files
  local file = vim.iter(files):find(M.operation) or files[1]
  local more = #files > 1 and (", and %d more"):format(#files - 1) or ""
  local what = M.operation(file) or "change " .. file.name
  return ("%s proposes to %s%s"):format(proposal.agent, what, more)
end

function M.update(params)
  local known, new = M.proposals, {}
  M.proposals = {}
  for _, proposal in ipairs(params.proposals) do
    M.proposals[proposal.id] = proposal
    if not known[proposal.id] and proposal.files[1] then
      table.insert(new, proposal)
    end
  end
  if #new == 1 then
    messages.say("Redline: " .. summary(new[1]))
  elseif #new > 1 then
    messages.say(("Redline: %d proposals are waiting."):format(#params.proposals))
  end
  vim.cmd("redrawstatus!")
end

return M

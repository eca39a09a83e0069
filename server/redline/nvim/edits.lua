-- Applies a workspace edit: all of it, or none.

local buffers = require("redline.buffers")
local content = require("redline.content")
local mirror = require("redline.mirror")

local api = vim.api

local M = {}

--- Not vim.lsp.util.apply_text_edits, which guesses at the end of the file and drops CRs.
local function edit_text(buf, edits)
  local options, text = vim.bo[buf], mirror.documents[buf].text
  local locate = content.locator(text)
  local at_end = locate(edits[#edits].range["end"]) >= api.nvim_buf_line_count(buf) - 1
  options.undolevels = options.undolevels -- Setting it ends the undo step, even in Insert mode.
  if at_end and options.endofline and text ~= "" then -- LSP has an empty line after the last break.
    api.nvim_buf_set_lines(buf, -1, -1, true, { "" })
  end
  for edit in vim.iter(edits):rev() do
    local row, column = locate(edit.range.start)
    local end_row, end_column = locate(edit.range["end"])
    api.nvim_buf_set_text(buf, row, column, end_row, end_column, content.split(buf, edit.newText))
  end
  if at_end then
    options.endofline = api.nvim_buf_get_lines(buf, -2, -1, true)[1] == ""
    if options.endofline then
      api.nvim_buf_set_lines(buf, -2, -1, true, {})
    end
  end
  options.undolevels = options.undolevels
  mirror.sync(buf)
end

-- The stock handler checks no version of 0 and none after the first document's, and says
-- "applied" of an edit that it skips.
function M.apply(params)
  local edits = {}
  for _, change in ipairs(params.edit.documentChanges) do
    local buf = buffers.buffer_of(change.textDocument.uri)
    local document = mirror.sync(buf)
    if not (document and document.version == change.textDocument.version) then
      return { applied = false, failureReason = "the text has changed" }
    elseif not vim.bo[buf].modifiable or vim.bo[buf].readonly then
      return { applied = false, failureReason = "the buffer is read-only" }
    end
    edits[buf] = change.edits
  end
  vim.iter(pairs(edits)):each(edit_text)
  return { applied = true }
end

return M

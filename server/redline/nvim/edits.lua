-- Applies a workspace edit: all of it, or none.

local buffers = require("redline.buffers")
local content = require("redline.content")
local disk = require("redline.disk")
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

--- Why the change must not be made, if there is a reason.
local function objection(change)
  if change.kind and buffers.are_locked() then
    return "the command-line window is open"
  elseif change.kind == "rename" then
    local occupant = buffers.buffer_of(change.newUri)
    if occupant and vim.bo[occupant].modified and occupant ~= buffers.buffer_of(change.oldUri) then
      return "a buffer with unsaved changes has the new name"
    end
  elseif not change.kind then -- Before a deletion, one with no edits names the version.
    local buf = buffers.buffer_of(change.textDocument.uri)
    local document = mirror.sync(buf)
    if not (document and document.version == change.textDocument.version) then
      return "the text has changed"
    elseif change.edits[1] and buffers.is_read_only(buf) then
      return "the buffer is read-only"
    end
  end
end

local function change_disk(change, undo)
  if change.kind == "rename" then
    disk.move(vim.uri_to_fname(change.oldUri), vim.uri_to_fname(change.newUri), undo)
  elseif change.kind == "delete" then
    disk.delete(vim.uri_to_fname(change.uri), undo)
  end
end

local function change_buffer(change)
  local buf = buffers.buffer_of(change.oldUri or change.uri or change.textDocument.uri)
  if not buf then
    return
  elseif change.kind == "rename" then
    buffers.rename(buf, vim.uri_to_fname(change.newUri))
  elseif change.kind == "delete" then
    buffers.close(buf)
  elseif change.edits[1] then
    edit_text(buf, change.edits)
  end
end

-- The stock handler checks no version of 0 and none after the first document's, says "applied" of
-- an edit that it skips, and writes a buffer's unsaved typing in order to rename it.
function M.apply(params)
  local changes = params.edit.documentChanges
  -- The disk goes first, because it can fail and be put back. The buffers can do neither.
  local failure = vim.iter(changes):map(objection):next()
    or disk.all_or_nothing(function(undo)
      for _, change in ipairs(changes) do
        change_disk(change, undo)
      end
    end)
  if failure then
    return { applied = false, failureReason = failure }
  end
  for _, change in ipairs(changes) do
    change_buffer(change)
  end
  return { applied = true }
end

return M

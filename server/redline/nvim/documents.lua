-- Answers the server's requests about one document.

local buffers = require("redline.buffers")
local content = require("redline.content")
local messages = require("redline.messages")
local mirror = require("redline.mirror")
local server = require("redline.server")

local NUDGED_MS = 600 -- By then the server has touched a file whose write kept its time.

local M = {}

-- A file with no buffer is left to the server's disk writer. Loading it would run autocommands
-- and modelines, and could stop at a swap-file prompt, whenever an agent reads.
function M.open(params)
  local buf = buffers.buffer_of(params.uri)
  local document, reason = mirror.sync(buf)
  if not document then
    return reason and { unsupported = reason } or vim.NIL
  end
  return {
    uri = document.uri,
    version = document.version,
    encoding = document.encoding,
    dirty = vim.bo[buf].modified,
    readOnly = buffers.is_read_only(buf),
    checked = false,
    text = params.withText and document.text or nil,
  }
end

function M.save(params)
  local buf = buffers.buffer_of(params.uri)
  local document = mirror.sync(buf)
  if not document or document.version ~= params.version then
    return { saved = false, moved = true, version = params.version }
  end
  local written = buffers.with_option(buf, "fixendofline", false, function()
    -- Without the bang, a file that was only touched stops at a prompt. Under save = "clean" the
    -- server has seen that the disk holds the very text that was edited.
    vim.cmd.write({ bang = server.settings.save ~= "always", mods = { silent = true } })
  end)
  local saved = written and not vim.bo[buf].modified
  return { saved = saved, moved = false, version = (mirror.sync(buf) or document).version }
end

local function reload(uri)
  local buf = buffers.buffer_of(uri)
  if buf and not vim.bo[buf].modified and vim.uv.fs_stat(buffers.path_of(buf)) then
    buffers.with_option(buf, "autoread", true, function()
      -- :checktime asks a question about a file that did not exist when its buffer was made.
      local command = content.text_of(buf) == "" and "edit" or "checktime " .. buf
      vim.cmd("silent keepalt keepjumps " .. command)
    end)
    mirror.sync(buf)
  end
end

function M.reload(params)
  reload(params.uri)
  vim.defer_fn(function()
    reload(params.uri)
  end, NUDGED_MS)
end

function M.close(params)
  local buf = buffers.buffer_of(params.uri)
  if buf and not vim.bo[buf].modified and not buffers.are_locked() then
    buffers.close(buf)
  end
end

function M.conflict(params)
  local name = vim.fs.basename(vim.uri_to_fname(params.uri))
  messages.warn(("Redline: %s changed on disk. Keep one: :edit! or :write!"):format(name))
end

return M

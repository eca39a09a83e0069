-- Tells the server of files that are renamed from inside Neovim, so that proposals follow them.

local buffers = require("redline.buffers")
local server = require("redline.server")

local api, fn, uv = vim.api, vim.fn, vim.uv

local M = {}
local old_paths = {} -- by buffer, while its name is changing

--- :saveas leaves the old file, and :file makes no new one. Neither is a rename.
local function report_if_moved(from, to)
  if from ~= "" and not uv.fs_lstat(from) and uv.fs_lstat(to) then
    local file = { oldUri = vim.uri_from_fname(from), newUri = vim.uri_from_fname(to) }
    server.notify("workspace/didRenameFiles", { files = { file } })
    return true
  end
end

function M.name_will_change(buf)
  old_paths[buf] = api.nvim_buf_is_loaded(buf) and buffers.path_of(buf) or nil
end

function M.name_changed(buf)
  local from, to = old_paths[buf], buffers.path_of(buf)
  old_paths[buf] = nil
  if from and not report_if_moved(from, to) and uv.fs_lstat(from) then
    vim.schedule(function() -- Some commands rename by :saveas, and then delete the old file.
      report_if_moved(from, to)
    end)
  end
end

--- No event tells of vim.lsp.util.rename moving a file that has no buffer.
function M.watch_lsp_renames()
  local util = vim.lsp.util
  local rename = rawget(util, "_rename_before_redline") or util.rename
  util._rename_before_redline = rename
  util.rename = function(old_name, new_name, ...)
    local from = uv.fs_realpath(vim.fs.normalize(old_name, { expand_env = false }))
    local has_buffer = from and buffers.buffer_of(vim.uri_from_fname(from))
    rename(old_name, new_name, ...)
    if from and not has_buffer then
      report_if_moved(from, fn.resolve(vim.fs.abspath(new_name)))
    end
  end
end

return M

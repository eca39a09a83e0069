-- Finds, renames and closes buffers, and leaves their windows where they are.

local api, fn = vim.api, vim.fn

local M = {}

function M.path_of(buf)
  return fn.resolve(api.nvim_buf_get_name(buf))
end

local function named(path)
  return vim.iter(api.nvim_list_bufs()):filter(function(buf)
    return M.path_of(buf) == path
  end)
end

--- The loaded buffer, if there is one.
function M.buffer_of(uri)
  return named(fn.resolve(vim.uri_to_fname(uri))):find(api.nvim_buf_is_loaded)
end

function M.is_read_only(buf)
  return vim.bo[buf].readonly or not vim.bo[buf].modifiable
end

function M.with_option(buf, name, value, action)
  local before = vim.bo[buf][name]
  vim.bo[buf][name] = value
  local ok = pcall(api.nvim_buf_call, buf, action)
  vim.bo[buf][name] = before
  return ok
end

--- The file has already gone or moved, so an autocommand that fails must not stop the command.
local function insist(command)
  vim.cmd("silent! " .. command)
end

--- While the command-line window is open, no buffer can be renamed or closed.
function M.are_locked()
  return fn.getcmdwintype() ~= ""
end

--- Its windows get `successor`, or an empty buffer: in another file, a key that is already on its
--- way could do harm.
function M.close(buf, successor)
  for _, win in ipairs(fn.win_findbuf(buf)) do
    successor = successor or api.nvim_create_buf(true, false)
    api.nvim_win_call(win, function()
      insist("hide buffer! " .. successor)
    end)
  end
  insist("bwipeout! " .. buf)
end

--- After :file, a plain :write fails with E13 until the buffer has been written under its new name.
--- A write that an autocommand handles counts, even if that does nothing.
local function claim_file(buf)
  local pretence = api.nvim_create_autocmd("BufWriteCmd", { buffer = buf, command = '"' })
  insist("write!")
  api.nvim_del_autocmd(pretence)
end

--- Points a buffer at its moved file. Unlike :saveas, this writes nothing.
function M.rename(buf, path)
  local old_path, old_type = M.path_of(buf), vim.filetype.match({ buf = buf })
  for other in named(path) do
    if other ~= buf then
      M.close(other, buf)
    end
  end
  -- Other language servers would go on using the old name until the next write.
  local clients = vim.lsp.get_clients({ bufnr = buf })
  for _, client in ipairs(clients) do
    vim.lsp.buf_detach_client(buf, client.id)
  end
  api.nvim_buf_call(buf, function()
    insist("keepalt file " .. fn.fnameescape(fn.fnamemodify(path, ":.")))
    claim_file(buf)
  end)
  for left in named(old_path) do -- :file keeps the old name, as an unloaded buffer.
    M.close(left)
  end
  local new_type = vim.filetype.match({ buf = buf })
  if new_type and new_type ~= old_type then
    api.nvim_buf_call(buf, function()
      insist("setlocal filetype=" .. new_type)
    end)
  else
    for _, client in ipairs(clients) do
      vim.lsp.buf_attach_client(buf, client.id)
    end
  end
end

return M

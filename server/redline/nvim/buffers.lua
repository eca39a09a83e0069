-- Finds the buffer that holds a file.

local api, fn = vim.api, vim.fn

local M = {}

function M.path_of(buf)
  return fn.resolve(api.nvim_buf_get_name(buf))
end

function M.buffer_of(uri)
  local path = fn.resolve(vim.uri_to_fname(uri))
  return vim.iter(api.nvim_list_bufs()):find(function(buf)
    return api.nvim_buf_is_loaded(buf) and M.path_of(buf) == path
  end)
end

function M.with_option(buf, name, value, action)
  local before = vim.bo[buf][name]
  vim.bo[buf][name] = value
  local ok = pcall(api.nvim_buf_call, buf, action)
  vim.bo[buf][name] = before
  return ok
end

return M

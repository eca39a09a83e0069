-- Starts and stops `redline lsp`, and sends it messages.

local messages = require("redline.messages")

local fn = vim.fn

local M = {}
M.settings = {}
local client -- set only while the server is ready

function M.root()
  return client and client.root_dir
end

function M.notify(method, params)
  if client then
    client:notify(method, params)
  end
end

function M.request(method, params, on_result)
  if not client then
    return messages.warn("Redline is not running.")
  end
  client:request(method, params, function(failure, result)
    if failure then
      messages.warn("Redline: " .. failure.message)
    elseif on_result then
      on_result(result)
    end
  end)
end

--- `plugin` has the `handlers`, and hears `on_ready` and `on_gone`.
function M.start(options, plugin)
  local function forget()
    client = nil
    plugin.on_gone()
  end
  for _, running in ipairs(vim.lsp.get_clients({ name = "redline", _uninitialized = true })) do
    running:stop()
  end
  forget()
  M.settings = options.settings or {}
  local root = options.root or vim.fs.root(fn.getcwd(), ".git") or fn.getcwd()
  vim.lsp.start({
    name = "redline",
    cmd = options.cmd or { "redline", "lsp" },
    root_dir = fn.resolve(vim.fs.normalize(vim.fs.abspath(root))),
    init_options = next(M.settings) and M.settings or nil,
    capabilities = {
      general = { positionEncodings = { "utf-8" } },
      experimental = { redline = { previews = true, documents = true } },
    },
    handlers = vim.tbl_map(function(handler)
      return function(_, params)
        return handler(params)
      end
    end, plugin.handlers),
    on_init = function(started)
      client = started
      plugin.on_ready()
    end,
    on_exit = vim.schedule_wrap(function(_, _, id)
      if client and client.id == id then
        forget()
      end
    end),
  }, { attach = false })
end

return M

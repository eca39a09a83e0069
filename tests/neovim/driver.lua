-- Lets a test type keys and run Lua in this Neovim, one JSON line each way.

local pipe, unread = vim.uv.new_pipe(), ""

local function answer(ok, value)
  pipe:write(vim.json.encode({ ok = ok, value = value == nil and vim.NIL or value }) .. "\n")
end

local function handle(message)
  if message.mode then -- Answered even while a prompt holds everything else up.
    return answer(true, vim.api.nvim_get_mode())
  end
  vim.api.nvim_input(message.keys or "")
  vim.schedule(function() -- Neovim takes typed keys before scheduled work.
    answer(pcall(function()
      return assert(load(message.lua or ""))(unpack(message.arguments or {}))
    end))
  end)
end

pipe:connect(vim.env.DRIVER_SOCKET, function()
  pipe:read_start(function(_, data)
    unread = (unread .. (data or "")):gsub("([^\n]*)\n", function(line)
      handle(vim.json.decode(line))
      return ""
    end)
  end)
end)

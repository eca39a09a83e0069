-- Notes in `unknown_fields` each field that is read from a payload whose schema lacks it.
-- Lua would only give nil.

local schemas = ...
_G.unknown_fields = {}

local function guard(value, schema, path)
  if type(value) ~= "table" or not schema then
    return value
  end
  local fields
  for _, choice in ipairs(schema.anyOf or { schema }) do
    if choice.type == "object" then
      fields = vim.tbl_extend("keep", fields or {}, choice.properties or {})
    elseif choice.type == "array" then
      for index, item in ipairs(value) do
        guard(item, choice.items[index] or choice.items, path)
      end
    end
  end
  if not fields then
    return value
  end
  for key, inner in pairs(value) do
    guard(inner, fields[key], path .. "." .. key)
  end
  return setmetatable(value, {
    __index = function(_, key)
      if not fields[key] then
        unknown_fields[path .. "." .. key] = true
      end
    end,
  })
end

local function guarded(value, name)
  return guard(value, schemas[name], name)
end

local start = vim.lsp.rpc.start
vim.lsp.rpc.start = function(command, dispatchers, ...)
  for _, kind in ipairs({ "notification", "server_request" }) do
    local dispatch = dispatchers[kind]
    dispatchers[kind] = function(method, params)
      return dispatch(method, guarded(params, method .. " params"))
    end
  end
  local rpc = start(command, dispatchers, ...)
  local request = rpc.request
  rpc.request = function(method, params, callback, ...)
    return request(method, params, function(failure, result, ...)
      return callback(failure, guarded(result, method .. " result"), ...)
    end, ...)
  end
  return rpc
end

-- Moves and deletes files. Each step records in `undo` how to take it back, or raises an error.

local fs, uv = vim.fs, vim.uv

local M = {}

local function check(ok, failure)
  return ok or error(failure, 0)
end

local function make_folder(path, undo)
  if not uv.fs_stat(path) then
    make_folder(fs.dirname(path), undo)
    check(uv.fs_mkdir(path, tonumber("777", 8)))
    table.insert(undo, function()
      uv.fs_rmdir(path)
    end)
  end
end

--- True of two spellings that differ in case, on a disk that ignores it.
local function respells(from, to)
  return from ~= to and from:lower() == to:lower() and uv.fs_realpath(from) == uv.fs_realpath(to)
end

--- A rename would replace a file that has just appeared. A link or an exclusive copy cannot.
local function relocate(from, to, stat)
  if respells(from, to) then
    return check(uv.fs_rename(from, to))
  elseif not uv.fs_link(from, to) then
    check(uv.fs_copyfile(from, to, { excl = true }))
    local time = stat.mtime.sec + stat.mtime.nsec / 1e9
    uv.fs_utime(to, time, time)
  end
  local removed, failure = uv.fs_unlink(from)
  if not removed then
    uv.fs_unlink(to)
    error(failure, 0)
  end
end

--- A buffer that was never written has no file to move, but will need the folder.
function M.move(from, to, undo)
  check(not uv.fs_lstat(to) or respells(from, to), to .. " exists")
  make_folder(fs.dirname(to), undo)
  local stat = uv.fs_stat(from)
  if stat then
    relocate(from, to, stat)
    table.insert(undo, function()
      relocate(to, from, stat)
    end)
  end
end

function M.delete(path, undo)
  local stat = uv.fs_stat(path)
  if stat then
    local bytes = vim.fn.readblob(path)
    check(uv.fs_unlink(path))
    table.insert(undo, function()
      local file = check(uv.fs_open(path, "wx", stat.mode))
      uv.fs_write(file, bytes)
      uv.fs_fchmod(file, stat.mode)
      uv.fs_close(file)
    end)
  end
end

--- Runs `steps(undo)`. If that fails, takes back what it did and returns why.
function M.all_or_nothing(steps)
  local undo = {}
  local ok, failure = pcall(steps, undo)
  if not ok then
    vim.iter(undo):rev():each(pcall)
    return failure
  end
end

return M

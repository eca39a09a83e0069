-- Redline's client for Neovim 0.12: mirrors buffers, applies and saves edits, and draws hunks.

local api, fn = vim.api, vim.fn

local KEYS = {
  accept = "<Leader>ra",
  reject = "<Leader>rr",
  accept_all = "<Leader>rA",
  reject_all = "<Leader>rR",
  explain = "<Leader>re",
  diff = "<Leader>rd",
  next = "]r",
  previous = "[r",
}
local HIGHLIGHTS = {
  RedlineRemoved = "DiffDelete",
  RedlineAdded = "DiffAdd",
  RedlineChanged = "DiffText",
  RedlineNote = "Comment",
  RedlineWarning = "WarningMsg",
}
local MAX_BYTES = 50 * 2 ^ 20
local FAR = 2 ^ 30 -- lines
local PAUSE_MS = 60
local NUDGED_MS = 600 -- By then the server has touched a file whose write kept its time.

local M = {}
local namespace = api.nvim_create_namespace("redline")
local client, settings -- `client` is set only while the server is ready.
local documents = {} -- by buffer, as the server last heard of them
local last_version = 0
local proposals = {} -- by id
local hunks = {} -- by buffer, then by extmark

--- One line at most: a longer message would make the next key answer a prompt.
local function say(message, highlight)
  local line = fn.strtrans(message)
  if fn.strwidth(line) > vim.v.echospace then
    vim.lsp.log.warn(message)
    line = fn.matchstr(line, ("^.*\\%%<%dv"):format(vim.v.echospace)) .. "…"
  end
  if not fn.mode():find("^[cr]") then
    vim.cmd.redraw()
    api.nvim_echo({ { line, highlight } }, true, {})
  end
end

local function request(method, params, on_result)
  if not client then
    return say("Redline is not running.", "RedlineWarning")
  end
  client:request(method, params, function(failure, result)
    if failure then
      say("Redline: " .. failure.message, "RedlineWarning")
    elseif on_result then
      on_result(result)
    end
  end)
end

local function with_option(buf, name, value, action)
  local before = vim.bo[buf][name]
  vim.bo[buf][name] = value
  local ok = pcall(api.nvim_buf_call, buf, action)
  vim.bo[buf][name] = before
  return ok
end

-- Mirroring. vim.lsp's own would misreport empty files, last lines and lone CRs, so buffers are
-- not attached to the client; each is sent whole, as the text that a write would give it.

local function path_of(buf)
  return fn.resolve(api.nvim_buf_get_name(buf))
end

local function buffer_of(uri)
  local path = fn.resolve(vim.uri_to_fname(uri))
  return vim.iter(api.nvim_list_bufs()):find(function(buf)
    return api.nvim_buf_is_loaded(buf) and path_of(buf) == path
  end)
end

local function is_utf8(text)
  return not text:find("[\128-\255]")
    or vim.iconv(vim.iconv(text, "utf-8", "utf-16le") or "", "utf-16le", "utf-8") == text
end

--- The buffer's text, or nil and why the server must not use it.
local function text_of(buf)
  local options = vim.bo[buf]
  if options.buftype ~= "" or options.binary or options.fileformat == "mac" then
    return nil, "is open in Neovim with 'buftype', 'binary' or fileformat=mac set"
  elseif api.nvim_buf_get_offset(buf, api.nvim_buf_line_count(buf)) > MAX_BYTES then
    return nil, "is open in Neovim and too large to mirror"
  end
  local eol = options.fileformat == "dos" and "\r\n" or "\n"
  local text = table.concat(api.nvim_buf_get_lines(buf, 0, -1, true), eol)
  if not is_utf8(text) then
    return nil, "is open in Neovim with bytes that did not decode"
  elseif options.fileencoding == "latin1" and text:find("\194[\128-\159]") then
    -- No real Latin-1 text has these controls. An ASCII byte here may be half a character.
    return nil, "is open in Neovim as latin1, which it is not; it needs :edit ++enc=<encoding>"
  end
  -- No lines and one blank line look the same, except to wordcount().
  local empty = text == "" and api.nvim_buf_call(buf, fn.wordcount).bytes == 0
  return text .. (options.endofline and not empty and eol or "")
end

local function split(buf, text)
  return vim.split(text, vim.bo[buf].fileformat == "dos" and "\r?\n" or "\n")
end

local function close(buf)
  if documents[buf] then
    client:notify("textDocument/didClose", { textDocument = { uri = documents[buf].uri } })
    api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
    documents[buf], hunks[buf] = nil, nil
  end
end

--- Brings the server up to date. Returns the document, or nil and perhaps a reason.
local function sync(buf)
  local path = client and buf and api.nvim_buf_is_loaded(buf) and path_of(buf)
  if not path or path == "" or not vim.fs.relpath(client.root_dir, path) then
    return close(buf)
  end
  local uri, text, reason = vim.uri_from_fname(path), text_of(buf)
  if not text or (documents[buf] and documents[buf].uri ~= uri) then
    close(buf)
  end
  if not text then
    return nil, reason
  end
  local old = documents[buf]
  local encoding = vim.bo[buf].fileencoding:gsub("^$", "utf-8")
  if old and old.text == text and old.encoding == encoding then
    old.tick = vim.b[buf].changedtick
    return old
  end
  last_version = last_version + 1
  documents[buf] = { uri = uri, version = last_version, text = text, encoding = encoding }
  documents[buf].tick = vim.b[buf].changedtick
  local about = { uri = uri, version = last_version }
  if old then
    local changes = { { text = text } }
    client:notify("textDocument/didChange", { textDocument = about, contentChanges = changes })
  else
    about.languageId, about.text = vim.bo[buf].filetype, text
    client:notify("textDocument/didOpen", { textDocument = about })
  end
  client:notify("redline/encoding", { uri = uri, encoding = encoding })
  return documents[buf]
end

--- Cheaper, and good enough for drawing. It misses a change of options.
local function sync_if_changed(buf)
  local document = documents[buf]
  return document and document.tick == vim.b[buf].changedtick and document or sync(buf)
end

--- Gives a function from an LSP position to a row and column. LSP ends a line at a lone CR too.
local function locator(text)
  local starts, row, row_start = { [0] = { 0, 0 } }, 0, 1
  for ending, after in text:gmatch("([\r\n])()") do
    if ending == "\n" then
      row, row_start = row + 1, after
    end
    if ending == "\n" or text:sub(after, after) ~= "\n" then
      starts[#starts + 1] = { row, after - row_start }
    end
  end
  return function(position)
    local start = starts[position.line] or { row + 1, 0 }
    return start[1], start[2] + (position.character or 0)
  end
end

-- What the server asks for.

--- Not vim.lsp.util.apply_text_edits, which guesses at the end of the file and drops CRs.
local function apply(buf, edits)
  local options, text = vim.bo[buf], documents[buf].text
  local locate = locator(text)
  local at_end = locate(edits[#edits].range["end"]) >= api.nvim_buf_line_count(buf) - 1
  options.undolevels = options.undolevels -- Setting it ends the undo step, even in Insert mode.
  if at_end and options.endofline and text ~= "" then -- LSP has an empty line after the last break.
    api.nvim_buf_set_lines(buf, -1, -1, true, { "" })
  end
  for edit in vim.iter(edits):rev() do
    local row, column = locate(edit.range.start)
    local end_row, end_column = locate(edit.range["end"])
    api.nvim_buf_set_text(buf, row, column, end_row, end_column, split(buf, edit.newText))
  end
  if at_end then
    options.endofline = api.nvim_buf_get_lines(buf, -2, -1, true)[1] == ""
    if options.endofline then
      api.nvim_buf_set_lines(buf, -2, -1, true, {})
    end
  end
  options.undolevels = options.undolevels
  sync(buf)
end

local handlers = {}

-- The stock handler checks no version of 0 and none after the first document's, and says
-- "applied" of an edit that it skips.
handlers["workspace/applyEdit"] = function(_, params)
  local edits = {}
  for _, change in ipairs(params.edit.documentChanges) do
    local buf = buffer_of(change.textDocument.uri)
    local document = sync(buf)
    if not (document and document.version == change.textDocument.version) then
      return { applied = false, failureReason = "the text has changed" }
    elseif not vim.bo[buf].modifiable or vim.bo[buf].readonly then
      return { applied = false, failureReason = "the buffer is read-only" }
    end
    edits[buf] = change.edits
  end
  vim.iter(pairs(edits)):each(apply)
  return { applied = true }
end

-- A file with no buffer is left to the server's disk writer. Loading it would run autocommands
-- and modelines, and could stop at a swap-file prompt, whenever an agent reads.
handlers["redline/open"] = function(_, params)
  local buf = buffer_of(params.uri)
  local document, reason = sync(buf)
  if not document then
    return reason and { unsupported = reason } or vim.NIL
  end
  return {
    uri = document.uri,
    version = document.version,
    encoding = document.encoding,
    dirty = vim.bo[buf].modified,
    text = params.withText and document.text or nil,
  }
end

handlers["redline/save"] = function(_, params)
  local buf = buffer_of(params.uri)
  local document = sync(buf)
  if not document or document.version ~= params.version then
    return { saved = false, moved = true, version = params.version }
  end
  local written = with_option(buf, "fixendofline", false, function()
    -- Without the bang, a file that was only touched stops at a prompt. Under save = "clean" the
    -- server has seen that the disk holds the very text that was edited.
    vim.cmd.write({ bang = settings.save ~= "always", mods = { silent = true } })
  end)
  local saved = written and not vim.bo[buf].modified
  return { saved = saved, moved = false, version = (sync(buf) or document).version }
end

local function reload(uri)
  local buf = buffer_of(uri)
  if buf and not vim.bo[buf].modified and vim.uv.fs_stat(path_of(buf)) then
    with_option(buf, "autoread", true, function()
      -- :checktime asks a question about a file that did not exist when its buffer was made.
      vim.cmd("silent keepalt keepjumps " .. (text_of(buf) == "" and "edit" or "checktime " .. buf))
    end)
    sync(buf)
  end
end

handlers["redline/reload"] = function(_, params)
  reload(params.uri)
  vim.defer_fn(function()
    reload(params.uri)
  end, NUDGED_MS)
end

handlers["redline/conflict"] = function(_, params)
  local name = vim.fs.basename(vim.uri_to_fname(params.uri))
  say(("Redline: %s changed on disk. Keep one: :edit! or :write!"):format(name), "RedlineWarning")
end

handlers["window/showMessage"] = function(_, params)
  say(params.message, "RedlineWarning")
end

-- Drawing.

--- Adds chunks to `lines`, wrapped and padded to the width: Neovim would cut a long line short.
local function add_line(lines, chunks, width, background)
  local line, used = {}, 0
  local function finish()
    table.insert(line, { (" "):rep(width - used), background })
    table.insert(lines, line)
    line, used = {}, 0
  end
  for _, chunk in ipairs(chunks) do
    for _, character in ipairs(fn.split(chunk[1], "\\zs")) do
      local cells = character == "\t" and fn.strdisplaywidth("\t", used) or fn.strwidth(character)
      if used + cells > width then
        finish()
      end
      table.insert(line, { character == "\t" and (" "):rep(cells) or character, chunk[2] })
      used = used + cells
    end
  end
  finish()
end

local function virtual_lines(hunk, room)
  local lines, proposal, omitted = {}, proposals[hunk.proposal], hunk.omitted
  for _, spans in ipairs(hunk.added) do
    if #lines >= room.height then -- The cursor cannot enter virtual lines to scroll through them.
      omitted = omitted + 1
    else
      local chunks = vim.tbl_map(function(span)
        return { span[1], span[2] and "RedlineChanged" or "RedlineAdded" }
      end, spans)
      add_line(lines, chunks, room.width, "RedlineAdded")
    end
  end
  local more = omitted > 0 and ("%d more lines; :Redline diff shows them"):format(omitted) or nil
  for _, warning in ipairs(vim.list_extend({ more }, proposal.warnings)) do
    add_line(lines, { { warning, "RedlineWarning" } }, room.width)
  end
  local note = "└ " .. proposal.agent .. proposal.description:gsub("^.", ": %0")
  local size = proposal.size > 1 and (" (%d hunks in all)"):format(proposal.size) or ""
  add_line(lines, { { note .. size, "RedlineNote" } }, room.width)
  return lines
end

local function draw_hunk(buf, hunk, locate, room)
  local function mark(row, column, options)
    options.strict = false
    return api.nvim_buf_set_extmark(buf, namespace, row, column, options)
  end
  local last = api.nvim_buf_line_count(buf) - 1
  -- New lines hang under the removed ones, or under the line that they follow.
  local under = hunk.line + hunk.removed - 1
  local bottom = math.min(last, (locate({ line = math.max(under, 0) })))
  local top = math.min(bottom, (locate({ line = hunk.line })))
  for row = top, hunk.removed > 0 and bottom or -1 do
    mark(row, 0, { end_row = row + 1, hl_group = "RedlineRemoved", hl_eol = true, priority = 200 })
  end
  for _, swap in ipairs(hunk.swaps) do
    local row, column = locate(swap.range.start)
    local end_row, end_col = locate(swap.range["end"])
    mark(row, column, {
      end_row = end_row,
      end_col = end_col,
      hl_group = "RedlineChanged",
      priority = 201,
      virt_text = swap.hidden ~= "" and { { swap.hidden, "RedlineWarning" } } or nil,
    })
  end
  mark(bottom, 0, { virt_lines = virtual_lines(hunk, room), virt_lines_above = under < 0 })
  -- The keys work on these lines, which include the one that `next` goes to.
  local start = math.min(last, (locate(hunk.range.start)))
  local reach = { end_row = math.max(bottom, start), end_right_gravity = true }
  hunks[buf][mark(math.min(top, start), 0, reach)] = hunk
end

--- Neovim leaves lines above the first out of sight. Once shown, they may be scrolled away.
local function reveal_top()
  local fill = fn.line("w0") == 1 and api.nvim_win_text_height(0, { end_row = 0 }).fill or 0
  if fill > (vim.w.redline_fill or 0) then
    fn.winrestview({ topfill = fill })
  end
  vim.w.redline_fill = fill
end

local function draw(buf, result)
  local document = sync_if_changed(buf)
  if not document or document.version ~= result.version then
    return
  end
  local room = { width = vim.o.columns, height = vim.o.lines }
  for _, win in ipairs(fn.win_findbuf(buf)) do
    local view = fn.getwininfo(win)[1]
    room.width = math.min(room.width, math.max(view.width - view.textoff, 8))
    room.height = math.min(room.height, math.max(view.height - 6, 3))
  end
  api.nvim_buf_clear_namespace(buf, namespace, 0, -1)
  hunks[buf] = result.hunks[1] and {}
  local locate = hunks[buf] and locator(document.text)
  for _, hunk in ipairs(result.hunks) do
    if proposals[hunk.proposal] then
      draw_hunk(buf, hunk, locate, room)
    end
  end
  for _, win in ipairs(fn.win_findbuf(buf)) do
    api.nvim_win_call(win, reveal_top)
  end
end

local function refresh()
  for _, buf in ipairs(vim.list.unique(fn.tabpagebuflist())) do
    local document = sync_if_changed(buf)
    if document and (next(proposals) or hunks[buf]) then
      -- The server sends a limited number of hunks, starting from the top of the window.
      local top = api.nvim_buf_call(buf, fn.winsaveview).topline - 1
      local range = { uri = document.uri, firstLine = top, lastLine = top, margin = FAR }
      request("redline/hunks", range, function(result)
        draw(buf, result)
      end)
    end
  end
end

handlers["redline/queue"] = function(_, params)
  local known, newest = proposals, nil
  proposals = {}
  for _, proposal in ipairs(params.proposals) do
    proposals[proposal.id] = proposal
    newest = not known[proposal.id] and proposal.files[1] and proposal or newest
  end
  if newest then
    local more = #newest.files > 1 and (" and %d more"):format(#newest.files - 1) or ""
    say(("Redline: %s proposes a change to %s%s"):format(newest.agent, newest.files[1].name, more))
  end
  vim.cmd("redrawstatus!")
  refresh()
end

-- What the developer asks for.

local function describe(hunk)
  local line = vim.iter(hunk.added[1] or { { "(a removal)" } }):map(function(span)
    return span[1]
  end)
  return vim.trim(line:join(""))
end

--- Makes an action that takes the hunk on the cursor's line, and asks which if there are several.
local function on_hunk(action, whole_proposal)
  return function()
    local buf, row = api.nvim_get_current_buf(), fn.line(".") - 1
    local here = {}
    for id, hunk in vim.spairs(sync(buf) and hunks[buf] or {}) do
      local mark = api.nvim_buf_get_extmark_by_id(buf, namespace, id, { details = true })
      if mark[1] and mark[1] <= row and row <= mark[3].end_row then
        table.insert(here, hunk)
      end
    end
    here = vim.list.unique(here, function(hunk)
      return whole_proposal and hunk.proposal or hunk
    end)
    if #here == 0 then
      return say("Redline: no hunk on this line.")
    elseif #here == 1 then
      return action(here[1], buf)
    end
    vim.ui.select(here, { prompt = "Which hunk?", format_item = describe }, function(hunk)
      return hunk and action(hunk, buf)
    end)
  end
end

local function decide(verb, hunk, choice)
  local arguments = { hunk.proposal, choice }
  request("workspace/executeCommand", { command = "redline." .. verb, arguments = arguments })
end

local function step(direction)
  local document = sync(api.nvim_get_current_buf())
  -- From the line's edge, so that a hunk on this line is not found again.
  local position = { line = fn.line(".") - 1, character = direction > 0 and fn.col("$") or 0 }
  if direction > 0 and fn.line(".") == fn.line("$") then
    position.line = FAR -- A hunk can start after the last line, where the cursor cannot go.
  end
  local from = { uri = document and document.uri, position = position, direction = direction }
  request("redline/step", from, function(place)
    if not place then
      return say("Redline: nothing to review.")
    end
    local buf = fn.bufadd(fn.fnamemodify(vim.uri_to_fname(place.uri), ":."))
    vim.cmd("normal! m'")
    vim.bo[buf].buflisted = true
    if pcall(vim.cmd.buffer, { count = buf, mods = { hide = true } }) and sync(buf) then
      local row, column = locator(documents[buf].text)(place.range.start)
      fn.cursor(row + 1, column + 1)
      vim.cmd("normal! zv")
    end
  end)
end

local function show_diff(hunk, buf)
  local function show(command, text)
    local copy = api.nvim_create_buf(false, true)
    api.nvim_buf_set_lines(copy, 0, -1, true, split(buf, (text:gsub("\r?\n$", ""))))
    vim.bo[copy].bufhidden, vim.bo[copy].modifiable = "wipe", false
    vim.cmd(("%s sbuffer %d | diffthis"):format(command, copy))
  end
  local file = { proposal = hunk.proposal, uri = vim.uri_from_bufnr(buf) }
  request("redline/proposed", file, function(proposed)
    if proposed and documents[buf] then
      show("tab", documents[buf].text)
      show("vertical rightbelow", proposed.text)
    end
  end)
end

local actions = {
  accept = on_hunk(function(hunk)
    decide("accept", hunk, { hunks = { hunk.id } })
  end),
  reject = on_hunk(function(hunk)
    decide("reject", hunk, { hunks = { hunk.id } })
  end),
  accept_all = on_hunk(function(hunk)
    decide("accept", hunk)
  end, true),
  reject_all = on_hunk(function(hunk)
    decide("reject", hunk)
  end, true),
  explain = on_hunk(function(hunk)
    vim.ui.input({ prompt = "Reject this hunk because: " }, function(note)
      return note and decide("reject", hunk, { hunks = { hunk.id }, note = note })
    end)
  end),
  diff = on_hunk(show_diff, true),
  next = function()
    step(1)
  end,
  previous = function()
    step(-1)
  end,
}

--- How many proposals are waiting, for a status line.
function M.pending()
  return vim.tbl_count(proposals)
end

local function watch_buffers()
  local group, timer = api.nvim_create_augroup("redline", {}), vim.uv.new_timer()
  local function on(events, action)
    api.nvim_create_autocmd(events, {
      group = group,
      callback = function(event)
        action(event.buf, event.match) -- A callback that returns a value is deleted.
      end,
    })
  end
  on({ "BufReadPost", "BufNewFile", "BufFilePost" }, sync)
  on("BufLeave", sync_if_changed)
  on("BufUnload", close)
  on("BufWritePost", function(buf, file)
    local options = vim.bo[buf]
    if documents[buf] and fn.resolve(file) == path_of(buf) then
      -- 'fixendofline' adds the last line break to the file, and leaves 'endofline' off.
      options.endofline = options.endofline or options.fixendofline
      if sync(buf) then
        client:notify("textDocument/didSave", { textDocument = { uri = documents[buf].uri } })
      end
    end
  end)
  on({ "TextChanged", "TextChangedI", "BufEnter", "TabEnter", "WinScrolled" }, function(buf)
    -- A large buffer takes long to send, so it waits for a longer pause in the typing.
    local size = documents[buf] and #documents[buf].text or 0
    timer:start(PAUSE_MS + math.floor(size / 5000), 0, vim.schedule_wrap(refresh))
  end)
end

local function forget_server()
  for buf in pairs(documents) do
    close(buf)
  end
  client, proposals = nil, {}
end

--- Options: `cmd`, `root`, `keys` and `settings`. Calling it again restarts the server.
function M.setup(options)
  options = options or {}
  settings = options.settings or {}
  for name, link in pairs(HIGHLIGHTS) do
    api.nvim_set_hl(0, name, { link = link, default = true })
  end
  for name, key in pairs(vim.tbl_extend("force", KEYS, options.keys or {})) do
    if key then
      vim.keymap.set("n", key, actions[name], { desc = "Redline: " .. name:gsub("_", " ") })
    end
  end
  api.nvim_create_user_command("Redline", function(command)
    if not actions[command.args] then
      return say("Redline: no such action.", "RedlineWarning")
    end
    actions[command.args]()
  end, {
    nargs = 1,
    complete = function(start)
      return vim.tbl_filter(function(name)
        return vim.startswith(name, start)
      end, fn.sort(vim.tbl_keys(actions)))
    end,
  })
  watch_buffers()

  for _, running in ipairs(vim.lsp.get_clients({ name = "redline", _uninitialized = true })) do
    running:stop()
  end
  forget_server()
  local root = options.root or vim.fs.root(fn.getcwd(), ".git") or fn.getcwd()
  vim.lsp.start({
    name = "redline",
    cmd = options.cmd or { "redline", "lsp" },
    root_dir = fn.resolve(vim.fs.normalize(vim.fs.abspath(root))),
    init_options = next(settings) and settings or nil,
    capabilities = {
      general = { positionEncodings = { "utf-8" } },
      experimental = { redline = { previews = true, documents = true } },
    },
    handlers = handlers,
    on_init = function(started)
      client = started
      vim.tbl_map(sync, api.nvim_list_bufs())
    end,
    on_exit = vim.schedule_wrap(function(_, _, id)
      if client and client.id == id then
        forget_server()
      end
    end),
  }, { attach = false })
  return M
end

return M

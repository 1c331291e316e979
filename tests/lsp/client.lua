-- What the tests of the language server share. They run in a headless Neovim, whose own client does the talking.
local M = {}

local PATIENCE = 30000
local CARET = '‸'

function M.same(actual, wanted)
  if not vim.deep_equal(actual, wanted) then
    error(('expected %s\nbut got %s'):format(vim.inspect(wanted), vim.inspect(actual)), 2)
  end
end

function M.has(text, part)
  if not (text or ''):find(part, 1, true) then
    error(('%s lacks %s'):format(vim.inspect(text), vim.inspect(part)), 2)
  end
end

function M.write(path, text)
  vim.fn.mkdir(vim.fn.fnamemodify(path, ':h'), 'p')
  local file = assert(io.open(path, 'wb'))
  file:write(text)
  file:close()
end

function M.text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), '\n')
end

local function client()
  local clients = (vim.lsp.get_clients or vim.lsp.get_active_clients)()
  return clients[1] and clients[1].initialized and clients[1]
end

function M.open(path)
  if vim.fn.bufnr(vim.fn.bufadd(path)) ~= vim.api.nvim_get_current_buf() then
    vim.cmd('edit ' .. vim.fn.fnameescape(path))
  end
  assert(vim.wait(PATIENCE, function()
    return client() and vim.lsp.buf_is_attached(0, client().id)
  end, 5), 'the server did not start')
  return vim.api.nvim_get_current_buf()
end

--- Replaces the buffer's text, and puts the cursor at the caret in it.
function M.type(text)
  local lines = vim.split(text, '\n', { plain = true })
  local row, column = 1, 0
  for number, line in ipairs(lines) do
    local at = line:find(CARET, 1, true)
    if at then
      row, column, lines[number] = number, at - 1, line:gsub(CARET, '')
    end
  end
  vim.api.nvim_buf_set_lines(0, 0, -1, false, lines)
  vim.api.nvim_win_set_cursor(0, { row, column })
end

--- Puts the cursor at the caret of a piece of the buffer's text.
function M.go(piece)
  local plain, offset = piece:gsub(CARET, ''), piece:find(CARET, 1, true) - 1
  for row, line in ipairs(vim.api.nvim_buf_get_lines(0, 0, -1, false)) do
    local at = line:find(plain, 1, true)
    if at then
      return vim.api.nvim_win_set_cursor(0, { row, at - 1 + offset })
    end
  end
  error('the buffer lacks ' .. plain, 2)
end

--- Returns the result and the error of a request at the cursor.
function M.ask(method, more)
  local params = vim.tbl_extend('force', vim.lsp.util.make_position_params(0, 'utf-16'), more or {})
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, method, params, PATIENCE)))
  return answer.result, answer.error or answer.err
end

--- Waits until a file's diagnostics, as Neovim has placed them, are these: "line:the text under it:message".
function M.expect_diagnostics(path, wanted)
  local found
  vim.wait(PATIENCE, function()
    local buffer = vim.fn.bufadd(path)
    found = {}
    for _, diagnostic in ipairs(vim.diagnostic.get(buffer)) do
      local line = (vim.api.nvim_buf_is_loaded(buffer) and vim.fn.getbufline(buffer, 1, '$') or vim.fn.readfile(path))[diagnostic.lnum + 1]
      local under = (line or ''):sub(diagnostic.col + 1, diagnostic.end_lnum == diagnostic.lnum and diagnostic.end_col or -1)
      table.insert(found, ('%d:%s:%s'):format(diagnostic.lnum + 1, under, diagnostic.message:match('[^\n]*')))
    end
    return vim.deep_equal(found, wanted)
  end, 5)
  M.same(found, wanted)
end

--- Locations as "file:line:column", with the column as the server counts it.
function M.places(locations)
  return vim.tbl_map(function(location)
    local start = location.range.start
    return ('%s:%d:%d'):format(vim.fn.fnamemodify(vim.uri_to_fname(location.uri), ':t'), start.line + 1, start.character)
  end, locations)
end

--- Runs the test that the environment names, and leaves.
function M.run(tests)
  vim.o.hidden, vim.o.swapfile, vim.o.virtualedit = true, false, 'onemore'
  local crashed
  require('cantrip').setup({
    paths = vim.env.PATHS and vim.split(vim.env.PATHS, ' '),
    flags = { debounce_text_changes = 0 },
    on_exit = function(status, signal)
      crashed = (status ~= 0 or signal ~= 0) and ('the server ended with status %d and signal %d'):format(status, signal)
    end,
  })
  local passed, problem = xpcall(tests[vim.env.TEST], debug.traceback)
  if client() then
    vim.lsp.stop_client(client().id)
    vim.wait(PATIENCE, function() return crashed ~= nil end, 5)
  end
  if crashed or not passed then
    io.stderr:write(crashed or '', '\n', type(problem) == 'table' and vim.inspect(problem) or problem or '', '\n')
    vim.cmd('cquit')
  end
  vim.cmd('qall!')
end

return M

-- Starts `cantrip lsp` in Neovim 0.7 or later: one server for each project.
local M = {}

local TABLES = { csv = true, tsv = true }

---@class cantrip.Options
---@field cmd? string|string[] The program, or the server's whole command line. Default: `cantrip`
---@field paths? string[] The files and folders of the build, from the root. Default: the root
---@field on_attach? function This, and any other field, goes to Neovim's client as it is

---@type table<string, integer> The client of each root.
local clients = {}

---@param file string
---@return string
local function root_of(file)
  local own = vim.fn.fnamemodify(file, ':h')
  local working, is_under_working = vim.fn.getcwd(), false
  local folder, below = own, nil
  while folder ~= below do
    if vim.fn.getftype(folder .. '/.git') ~= '' then
      return folder
    end
    is_under_working = is_under_working or folder == working
    folder, below = vim.fn.fnamemodify(folder, ':h'), folder
  end
  return is_under_working and working or own
end

---@param buffer integer
---@return boolean
local function has_cantrip_root(buffer)
  local text = table.concat(vim.api.nvim_buf_get_lines(buffer, 0, 200, false), '\n')
  return text:gsub('<!%-%-.-%-%->', ''):match('<([^?!][^%s/>]*)') == 'cantrip'
end

--- A source starts a server. A table might be anyone's, so it only joins one that is running.
---@param buffer integer
---@return 'source'|'table'|nil
local function role_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) or vim.bo[buffer].buftype ~= '' or name == '' or name:find('^%a[%w+.-]+://') then
    return nil
  end
  local extension = vim.fn.fnamemodify(name, ':e'):lower()
  if vim.bo[buffer].filetype == 'cantrip' or (extension == 'xml' and has_cantrip_root(buffer)) then
    return 'source'
  end
  return TABLES[extension] and 'table' or nil
end

---@param root string
---@return integer?
local function running_client(root)
  local client = clients[root] and vim.lsp.get_client_by_id(clients[root])
  return client and not client.is_stopped(client) and client.id or nil
end

---@param config table
---@param buffer integer
---@return integer?
local function start(config, buffer)
  if vim.fn.executable(config.cmd[1]) == 0 then
    local message = "Cantrip: cannot run '%s'. Put it on the PATH, or name it in require('cantrip').setup{ cmd = ... }"
    vim.notify_once(message:format(config.cmd[1]), vim.log.levels.WARN)
    return nil
  end
  if vim.fn.has('nvim-0.9') == 1 then
    return vim.lsp.start(config, { bufnr = buffer })
  end
  return vim.lsp.start_client(config)
end

---@param config table
---@param buffer integer
local function attach(config, buffer)
  local role = role_of(buffer)
  if not role then
    return
  end
  local root = root_of(vim.api.nvim_buf_get_name(buffer))
  local client = running_client(root)
  if client then
    if not vim.lsp.buf_is_attached(buffer, client) then
      vim.lsp.buf_attach_client(buffer, client)
    end
  elseif role == 'source' then
    clients[root] = start(vim.tbl_extend('force', config, { root_dir = root }), buffer)
    for _, other in ipairs(running_client(root) and vim.api.nvim_list_bufs() or {}) do
      if role_of(other) and root_of(vim.api.nvim_buf_get_name(other)) == root then
        vim.lsp.buf_attach_client(other, clients[root])
      end
    end
  end
end

---@param options? cantrip.Options
function M.setup(options)
  local config = vim.tbl_extend('keep', options or {}, { name = 'cantrip', cmd = 'cantrip' })
  if type(config.cmd) == 'string' then
    config.cmd = { config.cmd, 'lsp' }
  end
  assert(type(config.cmd) == 'table' and type(config.cmd[1]) == 'string', 'Cantrip: cmd must be a string or a list of strings')
  assert(config.paths == nil or type(config.paths) == 'table', 'Cantrip: paths must be a list of files and folders')
  if config.paths and #config.paths > 0 then
    config.init_options = { paths = config.paths }
  end
  config.paths = nil

  vim.api.nvim_create_autocmd({ 'FileType', 'BufReadPost', 'BufNewFile', 'BufWritePost' }, {
    group = vim.api.nvim_create_augroup('cantrip', { clear = true }),
    callback = function(event)
      attach(config, event.buf)
    end,
  })
  for _, buffer in ipairs(vim.api.nvim_list_bufs()) do
    attach(config, buffer)
  end
end

return M

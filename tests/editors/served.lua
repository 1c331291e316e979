-- Opens each of $FILES, then writes the last part of its server's root to `served`, and what the user was told to `notices`.
local notices, buffers, roots = {}, {}, {}
vim.notify = function(message)
  table.insert(notices, message)
end

local function clients_of(buffer)
  return vim.tbl_values(vim.lsp.get_clients and vim.lsp.get_clients({ bufnr = buffer }) or vim.lsp.buf_get_clients(buffer))
end

local function is_starting(id)
  local client = vim.lsp.get_client_by_id(id)
  return client and not client.initialized
end

local files = vim.split(vim.env.FILES, ' ')
vim.o.hidden = true
for _, file in ipairs(files) do
  vim.cmd('edit ' .. vim.fn.fnameescape(file))
  table.insert(buffers, vim.api.nvim_get_current_buf())
end
for id = 1, #files do
  assert(vim.wait(60000, function()
    return not is_starting(id)
  end, 10))
end
for _, buffer in ipairs(buffers) do
  local clients = clients_of(buffer)
  assert(#clients <= 1)
  table.insert(roots, clients[1] and vim.fn.fnamemodify(clients[1].config.root_dir, ':t') or 'none')
end
vim.fn.writefile(roots, 'served')
vim.fn.writefile(notices, 'notices')

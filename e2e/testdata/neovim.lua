-- Works on a copy of examples/ as a person would, and prints what Neovim then shows.
local function say(...) io.stdout:write(table.concat({ ... }, " ") .. "\n") end

local function await(buffer, count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(buffer) == count end), vim.inspect(vim.diagnostic.get(buffer)))
  for _, found in ipairs(vim.diagnostic.get(buffer)) do
    say("finding", vim.fs.basename(vim.api.nvim_buf_get_name(buffer)), found.lnum + 1, found.col, found.code)
  end
end

local function ask(method, line, column)
  vim.api.nvim_win_set_cursor(0, { line, column })
  local _, answer = next(vim.lsp.buf_request_sync(0, method, vim.lsp.util.make_position_params(0, "utf-16"), 60000))
  return assert(answer.result, vim.inspect(answer))
end

local function apply(title)
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return vim.startswith(action.title, title) end })
end

vim.o.hidden = true
vim.cmd.edit("charts/shop/values.yaml")
await(0, 1)
vim.api.nvim_win_set_cursor(0, { 3, 4 })
apply("Ignore")
await(0, 0)
say("ignored", vim.fn.getline(3))
vim.cmd.undo()
await(0, 1)
vim.api.nvim_win_set_cursor(0, { 3, 4 })
apply("Remove")
await(0, 0)

vim.cmd.edit("new.yaml")
local pod = vim.api.nvim_get_current_buf()
vim.api.nvim_buf_set_lines(pod, 0, -1, false, {
  "apiVersion: v1", "kind: Pod", "metadata: {name: new}", "spec:", "  containers: [{name: main, image: new}]", "  tolerations:",
  "    - {key: dedicated, value: batch}",
  "    - {key: 😀, operator: Exists}",
})
await(pod, 1)
say("covers", vim.fn.getline(8):sub(vim.diagnostic.get(pod)[1].col + 1, vim.diagnostic.get(pod)[1].end_col))
vim.fn.setline(8, "    - key: ded ")
say("completes", ask("textDocument/completion", 8, 14)[1].label)
vim.api.nvim_buf_set_lines(pod, 7, 8, false, {})
await(pod, 0)
say(ask("textDocument/hover", 7, 14).contents.value)

vim.lsp.util.show_document(ask("textDocument/definition", 7, 14)[1], "utf-16")
say("goes to", vim.fn.expand("%:t"), vim.fn.line("."))
vim.cmd("substitute/batch/batches/")
await(pod, 1)

-- Edits a schema of two files as a person would. Scripts/test-neovim.sh runs it in an empty folder.

local function expect(what, actual, expected)
  assert(vim.deep_equal(actual, expected), what .. ": " .. vim.inspect(actual))
  io.write("ok  ", what, "\n")
end

local function wait(what, condition)
  assert(vim.wait(60000, condition, 10), "timed out waiting for " .. what)
end

local function findings(buffer)
  return vim.tbl_map(function(found)
    return found.code .. " " .. vim.api.nvim_buf_get_text(buffer, found.lnum, found.col, found.lnum, found.end_col, {})[1]
  end, vim.diagnostic.get(buffer))
end

local function go(text)
  assert(vim.fn.search("\\C\\V" .. text, "cw") > 0, "no " .. text)
end

local function ask(method)
  local client = vim.lsp.get_clients({ name = "schemagen" })[1]
  local params = vim.lsp.util.make_position_params(0, client.offset_encoding)
  params.context = { includeDeclaration = true }
  local answer = assert(client:request_sync("textDocument/" .. method, params, 60000, vim.api.nvim_get_current_buf()))
  return assert(answer.result, vim.inspect(answer.err))
end

vim.fn.writefile({ "schemas: [.]" }, "schemagen.yaml")
vim.fn.writefile({
  "schema: Library",
  "entities:",
  "  Autor:  # 😀 writes",
  "    relationships:",
  "      bücher: { to: [Book], deleteRule: cascade }",
}, "Authors.schema.yaml")
vim.fn.writefile({
  "schema: Library",
  "entities:",
  "  Book:",
  "    attributes:",
  '      title: { doc: "📚 名前", type: Strng }',
  "    relationships:",
  '      author: { doc: "😀", to: Autor? }',
}, "Books.schema.yaml")

vim.cmd("filetype on")
vim.cmd.edit("Books.schema.yaml")
local books = vim.api.nvim_get_current_buf()
wait("diagnostics", function() return #findings(books) > 0 end)
expect("diagnostics", findings(books), { "unknown-type Strng" })

go("Strng")
vim.lsp.buf.code_action({ apply = true })
wait("the quick fix", function() return #findings(books) == 0 end)
expect("quick fix", vim.fn.getline(5), '      title: { doc: "📚 名前", type: String }')

local whole = vim.fn.getline(7)
vim.fn.setline(7, '      author: { doc: "😀", to: Autor?, inverse: b')
vim.fn.cursor(7, #vim.fn.getline(7))
expect("completion", vim.tbl_map(function(item) return item.label end, ask("completion")), { "bücher", "none" })
vim.fn.setline(7, whole)

go("Autor")
expect("hover", ask("hover").contents.value:match("every [^\n]*"), "every Book in Autor.bücher")
expect("references", #ask("references"), 2)
expect("outline", ask("documentSymbol")[1].children[2].detail, "Autor?")

vim.lsp.buf.rename("Author")
wait("the rename", function() return vim.fn.getline(7) ~= whole end)
vim.cmd("silent wall")
expect("rename, in the open file", vim.fn.readfile("Books.schema.yaml")[7], '      author: { doc: "😀", to: Author? }')
expect("rename, in the other", vim.fn.readfile("Authors.schema.yaml", "", 4), {
  "schema: Library",
  "entities:",
  "  Author:  # 😀 writes",
  "    renamedFrom: Autor",
})

go("Author?")
vim.lsp.buf.definition()
wait("the definition", function() return vim.api.nvim_get_current_buf() ~= books end)
expect("definition", { vim.fn.expand("%:t"), vim.fn.line("."), vim.fn.col(".") }, { "Authors.schema.yaml", 3, 3 })
expect("check", vim.system({ "schemagen", "check" }):wait().code, 0)

"""`agentc lsp`: the answers of `analysis/` for any editor, over the Language Server Protocol."""

"""The reviewer that is a language server. Only this package knows LSP."""

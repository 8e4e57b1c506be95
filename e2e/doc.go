// Package e2e holds the tests that use the built binaries as people and MCP
// clients do. Those that need npm's packages skip until make test installs them.
package e2e

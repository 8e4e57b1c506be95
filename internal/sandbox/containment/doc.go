// Package containment holds only tests. They drive the real host, plugins and
// helper, and hold them to the table in docs/security.md.
package containment

package main

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

//go:embed peers/package.json peers/package-lock.json peers/sandbox-runtime.mjs
var peerFiles embed.FS

const nodeNeeded = "the peers from npm need Node 22 or later with npm beside it; put it on PATH, or name it in NODE"

// peers are the programs that come from npm.
type peers struct {
	dir, node, registry string
	err                 error // why they cannot run
}

func installPeers(dir string) *peers {
	installFromDebian()
	p := &peers{dir: dir}
	if p.err = cmp.Or(os.MkdirAll(dir, 0o755), p.findNode()); p.err == nil {
		p.err = p.install()
	}
	return p
}

// installFromDebian only asks an ordinary user to. A peer that stays missing says so in its row.
func installFromDebian() {
	install := []string{"apt-get", "-o", "DPkg::Lock::Timeout=300", "install", "-y"}
	for program, name := range map[string]string{"bwrap": "bubblewrap", "rg": "ripgrep", "socat": "socat", "git": "git", "time": "time"} {
		_, err := exec.LookPath(program)
		if err != nil && os.Geteuid() == 0 {
			_, err = output("", append(install, name)...)
		}
		if err != nil {
			fmt.Fprintf(os.Stderr, "bench: install the package %s: %v\n", name, err)
		}
	}
}

func (p *peers) findNode() (err error) {
	if p.node, err = exec.LookPath(cmp.Or(os.Getenv("NODE"), "node")); err != nil {
		return fmt.Errorf("%s: %w", nodeNeeded, err)
	}
	if _, err := output("", p.node, "-e", "process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)"); err != nil {
		return errors.New(nodeNeeded)
	}
	return os.Setenv("PATH", p.searchPath())
}

func (p *peers) searchPath() string {
	if p.node == "" {
		return os.Getenv("PATH")
	}
	return filepath.Dir(p.node) + ":" + strings.TrimPrefix(os.Getenv("PATH"), filepath.Dir(p.node)+":")
}

// install does nothing if the same lock file was last installed from the same registry.
func (p *peers) install() error {
	registry, err := output(p.dir, "npm", "config", "get", "registry")
	if err = cmp.Or(err, copyPeerFiles(p.dir)); err != nil {
		return err
	}
	p.registry = strings.TrimSpace(registry)
	lock, _ := peerFiles.ReadFile("peers/package-lock.json") // embedded
	stamp, want := p.module(".installed"), slices.Concat(lock, []byte(registry))
	if got, _ := os.ReadFile(stamp); bytes.Equal(got, want) {
		return nil
	}
	fmt.Fprintln(os.Stderr, "bench: installing the peers in", p.dir)
	if _, err := output(p.dir, "npm", "ci", "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund", "--cache", p.npmCache()); err != nil {
		return err
	}
	return os.WriteFile(stamp, want, 0o644)
}

func copyPeerFiles(dir string) error {
	names, err := fs.Glob(peerFiles, "peers/*")
	for _, name := range names {
		text, _ := peerFiles.ReadFile(name) // embedded
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, filepath.Base(name)), text, 0o644))
	}
	return err
}

func (p *peers) npmCache() string          { return filepath.Join(p.dir, "npm-cache") }
func (p *peers) module(path string) string { return filepath.Join(p.dir, "node_modules", path) }

func (p *peers) versions() string {
	if p.err != nil {
		return "no peers from npm: " + oneLine(p.err)
	}
	var versions []string
	for _, name := range []string{"@anthropic-ai/sandbox-runtime", "@openai/codex", "@modelcontextprotocol/server-filesystem"} {
		var manifest struct{ Version string }
		text, _ := os.ReadFile(p.module(name + "/package.json"))
		_ = json.Unmarshal(text, &manifest) // leaves it empty
		versions = append(versions, "`"+name+"` "+cmp.Or(manifest.Version, "missing"))
	}
	return strings.Join(versions, ", ")
}

func (p *peers) serverFilesystem(dir string) []string {
	return []string{p.node, p.module("@modelcontextprotocol/server-filesystem/dist/index.js"), dir}
}

func (l *lab) bubblewrap() *contender {
	return l.spawned("bubblewrap", "bwrap", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc", "--bind", l.workspace, l.workspace,
		"--unshare-all", "--die-with-parent", "--new-session", "true")
}

// codex returns the command that npm installs, which is a Node script, and the binary that it starts.
func (l *lab) codex() (command, binary *contender) {
	args := []string{"sandbox", "-c", `sandbox_mode="workspace-write"`, "--", "true"}
	command = l.spawned("`codex sandbox`", append([]string{l.peers.module(".bin/codex")}, args...)...)
	found, _ := filepath.Glob(l.peers.module("@openai/codex-linux-*/vendor/*/bin/codex"))
	binary = l.spawned("its binary, without Node", append([]string{cmp.Or(append(found, l.peers.module("codex"))...)}, args...)...)
	return command.unless(l.peers.err), binary.unless(l.peers.err)
}

// sandboxRuntime is timed inside its own process, so it pays for no transport.
func (l *lab) sandboxRuntime() *contender {
	c := &contender{name: "sandbox-runtime's library", unit: "ms", err: l.peers.err}
	if c.err != nil {
		return c
	}
	driver, err := l.start(l.peers.node, filepath.Join(l.peers.dir, "sandbox-runtime.mjs"))
	c.sample = func() (took float64, err error) {
		if err = driver.send([]byte("true")); err == nil {
			err = driver.receive(&took)
		}
		return took, err
	}
	return c.unless(err)
}

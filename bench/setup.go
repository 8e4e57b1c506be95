package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"

	"github.com/gofrs/flock"
)

// setup is what all rows share.
type setup struct {
	bin, scratch, goSource string
	effort                 float64
	peers                  *peers
	unlock                 func() error
	// bigLog and the trees are made when a row first needs them.
	bigLog             func() (string, error)
	usualTree, bigTree func() (string, error)
}

// newSetup installs the peers, and then trades this process's environment for a
// bare one with a scratch home, which everything that is measured inherits.
func newSetup(bin string, effort float64) (*setup, error) {
	bin, absErr := filepath.Abs(bin)
	cache, cacheErr := os.UserCacheDir()
	goRoot, goErr := output("", "go", "env", "GOROOT")
	cache = filepath.Join(cache, "skillhost-bench")
	if err := cmp.Or(absErr, cacheErr, goErr); err != nil {
		return nil, err
	}
	unlock, err := claim(cache)
	if err != nil {
		return nil, err
	}
	s := &setup{unlock: unlock, bin: bin, effort: effort, peers: installPeers(filepath.Join(cache, "peers"))}
	if s.goSource, err = filepath.EvalSymlinks(filepath.Join(strings.TrimSpace(goRoot), "src")); err != nil {
		return nil, err
	}
	// Not under /tmp, which sandboxes treat specially and which may not be a disk.
	// An interrupted run leaves its files behind, and the next removes them.
	s.scratch = filepath.Join(cache, "scratch")
	if err := os.RemoveAll(s.scratch); err != nil {
		return nil, err
	}
	s.bigLog = sync.OnceValues(func() (string, error) { return writeLog(filepath.Join(s.scratch, "log")) })
	s.usualTree = sync.OnceValues(func() (string, error) { return writeTree(filepath.Join(s.scratch, "usual"), usualFiles) })
	s.bigTree = sync.OnceValues(func() (string, error) { return writeTree(filepath.Join(s.scratch, "big"), 10*usualFiles) })
	const self = "github.com/skillhost/skillhost/bench"
	if _, err := output("", "go", "build", "-o", s.program("")+"/", self+"/plugin", self+"/floor"); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, s.isolate()
}

// program is the path of one of the benchmark's own helpers.
func (s *setup) program(name string) string { return filepath.Join(s.scratch, "bin", name) }

// claim keeps a second run from sharing the directory, and the machine.
func claim(dir string) (unlock func() error, err error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(filepath.Join(dir, "lock"))
	locked, err := lock.TryLock()
	return lock.Unlock, cmp.Or(err, expect(locked, "another run is using %s; wait for it to end", dir))
}

func (s *setup) close() error { return errors.Join(os.RemoveAll(s.scratch), s.unlock()) }

func (s *setup) isolate() error {
	home := filepath.Join(s.scratch, "home")
	env := secrets()
	env["HOME"], env["LANG"], env["PATH"] = home, "C.UTF-8", s.peers.searchPath()
	env["NPM_CONFIG_REGISTRY"] = s.peers.registry // the offline cache is keyed by it
	os.Clearenv()
	err := errors.Join(os.MkdirAll(filepath.Join(home, ".codex"), 0o700), os.MkdirAll(filepath.Join(home, ".ssh"), 0o700))
	for name, value := range env {
		err = errors.Join(err, os.Setenv(name, value))
	}
	return err
}

// describe names the machine and the version of every program.
func (s *setup) describe() string {
	text := fmt.Sprintf("- %d cores of %s, %s of memory, Linux %s, user id %d, load %s at the start\n- %s",
		runtime.NumCPU(), fieldOf("/proc/cpuinfo", `model name\s*: (.*)`), fieldOf("/proc/meminfo", `MemTotal:\s*(.*)`),
		fieldOf("/proc/sys/kernel/osrelease", `([\d.]+)`), os.Geteuid(), fieldOf("/proc/loadavg", `(\S+)`), runtime.Version())
	for _, program := range []string{"bwrap", "rg", "find", "git", "node", "npm"} {
		version, _ := output("", program, "--version")
		text += ", " + program + " " + cmp.Or(regexp.MustCompile(`\d+(\.\d+)+`).FindString(version), "missing")
	}
	return text + "\n- " + s.peers.versions()
}

// fieldOf returns the pattern's first group in a file, or "" if either is missing.
func fieldOf(path, pattern string) string {
	text, _ := os.ReadFile(path)
	if match := regexp.MustCompile(pattern).FindSubmatch(text); match != nil {
		return string(match[1])
	}
	return ""
}

// output runs a program as an agent's runtime would, with both streams captured.
func output(dir string, argv ...string) (string, error) {
	var stdout, stderr strings.Builder
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &stdout, &stderr
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("%s: %w: %s", filepath.Base(argv[0]), err, stderr.String())
	}
	return stdout.String(), nil
}

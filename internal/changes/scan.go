package changes

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

const (
	maxEntries = 500_000
	maxDepth   = 256 // each level holds a descriptor
	batchSize  = 1024
)

// rescan returns the present state of t's root.
func (t *Tree) rescan() (*Tree, error) {
	now := &Tree{root: t.root, skip: t.skip, limit: t.limit, stamps: make(map[string]stamp, len(t.stamps)), closed: map[string]bool{}}
	dir, err := openRoot(t.root)
	if err == nil {
		defer dir.Close()
		err = now.scanDir(dir, "")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot track changes in %s: %w", t.root, err)
	}
	return now, nil
}

// scanDir records what is in dir, whose relative path is prefix.
func (t *Tree) scanDir(dir *os.File, prefix string) error {
	for {
		names, err := dir.Readdirnames(batchSize)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, name := range names {
			if err := t.scanEntry(dir, prefix, name); err != nil && !vanished(err) {
				return err
			}
		}
	}
}

func (t *Tree) scanEntry(dir *os.File, prefix, name string) error {
	abs := childPath(dir, name)
	if t.skip(abs) {
		return nil
	}
	s, isDir, err := stampOf(dir, name)
	switch {
	case err != nil:
		return err
	case len(t.stamps) >= t.limit:
		return fmt.Errorf("it holds more than %d files and directories; use a smaller workspace, or do without changes", t.limit)
	case !isDir:
		t.stamps[prefix+name] = s
		return nil
	}
	// The rest of a directory's stamp moves whenever its children do.
	t.stamps[prefix+name+"/"] = stamp{mode: s.mode, owner: s.owner}
	return t.scanSubdir(dir, name, prefix+name+"/")
}

func (t *Tree) scanSubdir(parent *os.File, name, prefix string) error {
	if strings.Count(prefix, "/") > maxDepth {
		return fmt.Errorf("its directories nest more than %d deep; remove those, or do without changes", maxDepth)
	}
	dir, err := openSubdir(parent, name)
	if err == nil {
		defer dir.Close()
		err = t.scanDir(dir, prefix)
	}
	if errors.Is(err, fs.ErrPermission) {
		t.closed[prefix] = true
		return nil
	}
	return err
}

// childPath is filepath.Join without the cost of cleaning what is clean.
func childPath(dir *os.File, name string) string {
	return strings.TrimSuffix(dir.Name(), string(filepath.Separator)) + string(filepath.Separator) + name
}

// vanished reports an entry that was removed or replaced during the scan.
func vanished(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}

package packages

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/skillhost/skillhost/sdk"
)

type pacman struct {
	*system
	pacman, conf string
}

func (m *pacman) installed(ctx context.Context) ([]pkg, error) {
	out, err := m.ask(ctx, m.pacman, "-Q")
	return parseList(out, ""), emptyIsFine(out, err)
}

func (m *pacman) offered(ctx context.Context, _ []spec) (list []pkg, err error) {
	out, err := m.ask(ctx, m.pacman, "-Sl")
	for line := range strings.Lines(out) {
		if f := strings.Fields(line); len(f) >= 3 { // repository, name, version
			list = append(list, pkg{Name: f[1], Version: f[2]})
		}
	}
	return list, emptyIsFine(out, err)
}

// emptyIsFine allows for pacman's failing when it has nothing to list.
func emptyIsFine(out string, err error) error {
	if out == "" && sdk.CodeOf(err) == sdk.Exit {
		return nil
	}
	return err
}

// refresh fetches lists only if one is missing. With newer lists than the
// system has, an install is a partial upgrade, which Arch does not support.
func (m *pacman) refresh(ctx context.Context) error {
	db, err := m.database(ctx)
	if err != nil {
		return err
	}
	repositories, err := m.ask(ctx, m.conf, "--repo-list")
	if err != nil || !slices.ContainsFunc(strings.Fields(repositories), func(name string) bool { return !exists(filepath.Join(db, "sync", name+".db")) }) {
		return err
	}
	return m.change(ctx, []string{m.pacman, "-Sy", "--noconfirm", "--noprogressbar"}, pacmanLock(db))
}

func (m *pacman) preview(ctx context.Context, specs []spec) ([]pkg, error) {
	out, err := m.ask(ctx, append([]string{m.pacman, "-S", "--noconfirm", "--needed", "--print-format", "pkg %n %v", "--"}, texts(specs)...)...)
	return parseList(out, "pkg "), err
}

// install relies on --noconfirm answering no to the removal of a conflicting package.
func (m *pacman) install(specs []spec) []string {
	return append([]string{m.pacman, "-S", "--noconfirm", "--needed", "--noprogressbar", "--"}, texts(specs)...)
}

func (m *pacman) apply(ctx context.Context, specs []spec) error {
	db, err := m.database(ctx)
	if err != nil {
		return err
	}
	return m.change(ctx, m.install(specs), pacmanLock(db))
}

func pacmanLock(db string) lock { return lock{filepath.Join(db, "db.lck"), exists} }

func (m *pacman) database(ctx context.Context) (string, error) {
	out, err := m.ask(ctx, m.conf, "DBPath")
	return strings.TrimSpace(out), err
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

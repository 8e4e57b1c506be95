package packages

import (
	"context"
	"slices"
	"strings"
)

// A manager is one package manager's side of an install.
type manager interface {
	// installed lists what is on the machine.
	installed(ctx context.Context) ([]pkg, error)
	// offered lists what the repositories have by these names. It may list
	// more, since managers also read a name as a pattern, a group or a feature.
	offered(ctx context.Context, specs []spec) ([]pkg, error)
	// refresh fetches the package lists, if that could turn up a missing name.
	refresh(ctx context.Context) error
	// preview lists what install would add or change. It fails if install would
	// remove a package.
	preview(ctx context.Context, specs []spec) ([]pkg, error)
	// install returns the command that installs.
	install(specs []spec) []string
	// apply runs that command, and waits for any lock.
	apply(ctx context.Context, specs []spec) error
}

// newManager also returns the programs that must be found before it is used.
func newManager(name string, s *system) (manager, map[string]*string) {
	switch name {
	case "dnf":
		m := &dnf{system: s}
		return m, map[string]*string{"dnf": &m.dnf}
	case "pacman":
		m := &pacman{system: s}
		return m, map[string]*string{"pacman": &m.pacman, "pacman-conf": &m.conf}
	}
	m := &apt{system: s}
	return m, map[string]*string{"apt-get": &m.get, "apt-cache": &m.cache, "apt-config": &m.config, "dpkg-query": &m.query}
}

// A pkg is one version of a package.
type pkg struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	arch    string
}

// parseList reads lines of "MARK name version [arch]". The mark tells them from
// whatever else a manager prints.
func parseList(text, mark string) []pkg {
	var list []pkg
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, mark); ok {
			if f := strings.Fields(rest); len(f) == 2 || len(f) == 3 {
				list = append(list, pkg{f[0], f[1], strings.Join(f[2:], "")})
			}
		}
	}
	return list
}

// satisfies lets a version leave out its epoch and release, as dnf and pacman do.
// The architecture counts too: dnf is asked for python3:11 as python3.11, another package.
func (s spec) satisfies(p pkg) bool {
	if s.arch != "" && !slices.Contains([]string{s.arch, "", "all"}, p.arch) {
		return false
	}
	_, plain, _ := strings.Cut(p.Version, ":")
	return p.Name == s.name && (s.version == "" || slices.ContainsFunc([]string{p.Version, plain}, func(v string) bool {
		return v == s.version || strings.HasPrefix(v, s.version+"-")
	}))
}

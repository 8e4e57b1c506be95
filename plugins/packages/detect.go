package packages

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/skillhost/skillhost/sdk"
)

// detect picks the manager. A machine may have several, as Debian packages all
// three, so the distribution's own goes first.
func (s *system) detect(ctx context.Context, named string) (string, manager, error) {
	release, _ := os.ReadFile("/etc/os-release") // without it, the first that is found serves
	candidates := preferred(string(release))
	if named != "" {
		candidates = []string{named}
	}
	for _, name := range candidates {
		m, programs := newManager(name, s)
		if err := s.find(ctx, programs); named != "" || sdk.CodeOf(err) != sdk.NotFound {
			return name, m, err
		}
	}
	return "", nil, sdk.Errorf(sdk.NotFound, "this machine has none of apt, dnf and pacman; ask the user to install the package")
}

func preferred(osRelease string) []string {
	var ids []string
	for line := range strings.Lines(osRelease) {
		if key, value, _ := strings.Cut(strings.TrimSpace(line), "="); key == "ID" || key == "ID_LIKE" {
			ids = append(ids, strings.Fields(strings.Trim(value, `"'`))...)
		}
	}
	switch {
	case slices.Contains(ids, "arch"):
		return []string{"pacman", "apt", "dnf"}
	case slices.Contains(ids, "fedora"), slices.Contains(ids, "rhel"):
		return []string{"dnf", "apt", "pacman"}
	}
	return []string{"apt", "dnf", "pacman"}
}

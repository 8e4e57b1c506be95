// Package version says which skillhost this is.
package version

import (
	"runtime/debug"
	"slices"
)

const module = "github.com/skillhost/skillhost"

// stamped is set by the linker in make build and in releases.
var stamped string

// String is the stamped version, else the module's, else "devel".
func String() string {
	if stamped != "" {
		return stamped
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		modules := append([]*debug.Module{&info.Main}, info.Deps...)
		if i := slices.IndexFunc(modules, func(m *debug.Module) bool { return m.Path == module }); i >= 0 && len(modules[i].Version) > 0 && modules[i].Version[0] == 'v' {
			return modules[i].Version
		}
	}
	return "devel"
}

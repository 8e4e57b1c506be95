package packages

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/skillhost/skillhost/sdk"
)

const (
	maxPackages  = 200
	maxSpecBytes = 200
)

var (
	validSpec = regexp.MustCompile(`^([A-Za-z0-9][A-Za-z0-9+._-]*)(?::([a-z0-9][a-z0-9_-]*))?(?:=([A-Za-z0-9][A-Za-z0-9+.:~^_-]*))?$`)
	validGlob = regexp.MustCompile(`^[A-Za-z0-9+._*?\[\]^-]+$`)
	fileName  = regexp.MustCompile(`(?i)/|\.(deb|ddeb|udeb|dsc|changes|rpm|pkg\.tar(\.\w+)?)$`)
)

// A spec is a package as it was asked for: name[:arch][=version].
type spec struct{ text, name, arch, version string }

// parseSpecs checks every entry. A nil allowlist allows any name.
func parseSpecs(entries, allowlist []string) ([]spec, error) {
	if len(entries) == 0 || len(entries) > maxPackages {
		return nil, sdk.Errorf(sdk.InvalidArguments, `packages has %d names; give from 1 to %d, as in {"packages": ["jq"]}`, len(entries), maxPackages)
	}
	var specs []spec
	for _, entry := range entries {
		s, err := parseSpec(entry)
		if err != nil {
			return nil, err
		}
		if allowlist != nil && !slices.ContainsFunc(allowlist, s.matches) {
			return nil, sdk.Errorf(sdk.Denied, "%q is not allowlisted. Allowed: %q. Ask the operator to add it to skills.package.allowlist", s.name, allowlist)
		}
		if !slices.Contains(specs, s) {
			specs = append(specs, s)
		}
	}
	return specs, nil
}

func parseSpec(text string) (spec, error) {
	refuse := func(why string) (spec, error) {
		return spec{}, sdk.Errorf(sdk.InvalidArguments, "packages: %.80q %s", text, why)
	}
	if len(text) > maxSpecBytes {
		return refuse("is too long for a package's name")
	}
	m := validSpec.FindStringSubmatch(text)
	switch {
	case fileName.MatchString(text):
		return refuse("looks like a file or a URL; give the name of a package in the machine's repositories")
	case strings.ContainsAny(text, " ,"):
		return refuse(`is not one name; give each its own entry, as in {"packages": ["jq", "curl"]}`)
	case m == nil:
		return refuse(`is not a package's name; write it like "jq", "libc6:amd64" or "jq=1.6-2.1", with no options or wildcards`)
	case strings.HasSuffix(text, "-"):
		return refuse(`ends in "-", which asks apt to remove a package; this tool only installs`)
	}
	return spec{text: text, name: m[1], arch: m[2], version: m[3]}, nil
}

func (s spec) matches(glob string) bool {
	ok, _ := path.Match(glob, s.name) // the glob was checked with the config
	return ok
}

func texts(specs []spec) []string {
	out := make([]string, len(specs))
	for i, s := range specs {
		out[i] = s.text
	}
	return out
}

func names(specs []spec) []string {
	out := make([]string, len(specs))
	for i, s := range specs {
		out[i] = s.name
	}
	return out
}

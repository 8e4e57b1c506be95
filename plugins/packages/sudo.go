package packages

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/skillhost/skillhost/sdk"
	"github.com/skillhost/skillhost/sdk/run"
)

func (s *system) useSudo(ctx context.Context, allowed bool) error {
	if !allowed {
		return sdk.Errorf(sdk.Denied, "installing needs root, and the host is not root. The operator must install the package, run the host as root, "+
			"or set skills.package.sudo = true and let this user run the package manager through sudo with no password. dryRun works without root")
	}
	err := s.find(ctx, map[string]*string{"sudo": &s.sudo})
	if sdk.CodeOf(err) == sdk.NotFound {
		return sdk.Errorf(sdk.Denied, "installing needs root, and skills.package.sudo is set, but sudo is not on this machine. The operator must install sudo, or run the host as root")
	}
	return err
}

// checkSudo tells a sudo that refuses from an install that fails.
func (s *system) checkSudo(ctx context.Context, program string) error {
	if s.sudo == "" {
		return nil
	}
	_, stderr, err := run.Output(ctx, s.call, s.command(s.asRoot([]string{program, "--help"})))
	if sdk.CodeOf(err) == sdk.Exit {
		return sdk.Errorf(sdk.Denied, `sudo refused (%s). The operator must add a line like "USER ALL=(root) NOPASSWD:SETENV: %s" to sudoers, or run the host as root`,
			strings.TrimSpace(string(stderr)), program)
	}
	return err
}

// asRoot names the variables that sudo would drop. The program follows sudo
// directly, so that sudoers need allow nothing else.
func (s *system) asRoot(argv []string) []string {
	if s.sudo == "" {
		return argv
	}
	keep := append(slices.Sorted(maps.Keys(unattended())), "http_proxy", "https_proxy", "no_proxy")
	return append([]string{s.sudo, "-n", "--preserve-env=" + strings.Join(keep, ","), "--"}, argv...)
}

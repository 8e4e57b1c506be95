// Package packages is the skill named "package", which installs system
// packages with apt, dnf or pacman.
//
// It runs outside the file sandbox and often as root. So it takes only names
// from the configured repositories, and uses no program, directory or setting
// that an agent can write.
package packages

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/skillhost/skillhost/sdk"
	"github.com/skillhost/skillhost/sdk/run"
)

type config struct {
	Allowlist []string `json:"allowlist,omitzero" jsonschema:"Globs of the package names that may be asked for. Default: any."`
	Sudo      bool     `json:"sudo,omitempty" jsonschema:"Use sudo -n when the host is not root."`
}

type installArgs struct {
	Packages  []string `json:"packages" jsonschema:"Exact names, each with an optional :arch or =version."`
	Manager   string   `json:"manager,omitempty" skill:"enum=apt|dnf|pacman" jsonschema:"Default: the one that this machine uses."`
	DryRun    bool     `json:"dryRun,omitempty" jsonschema:"Only say what would be installed."`
	TimeoutMs int64    `json:"timeoutMs,omitempty" skill:"min=0" jsonschema:"Give up after this many milliseconds. Default: ten minutes."`
}

const (
	description = "Install system packages from the machine's repositories with apt, dnf or pacman, and report their versions. " +
		`Example: {"packages": ["jq"]}. It takes no files, URLs or options, and never removes a package.`
	defaultTimeoutMs = 600_000
)

// Skill returns the package skill.
func Skill() sdk.Skill {
	c := &config{}
	turn := make(chan struct{}, 1)
	plan := func(ctx context.Context, call *sdk.Call, in installArgs) (sdk.Plan, error) {
		return c.plan(ctx, call, in, turn)
	}
	return sdk.Skill{
		Name:  "package",
		Tools: []sdk.Tool{sdk.NewPlannedTool("package_install", description, plan, sdk.OpenWorld())},
		Guidance: "package_install changes the whole machine, so use it only for a missing system program or library, not for a project's dependencies. " +
			"Name all the packages in one call.",
		Config: c,
		Init:   c.init,
	}
}

func (c *config) init(*sdk.Env) error {
	var problems []error
	for _, glob := range c.Allowlist {
		if _, err := path.Match(glob, ""); err != nil || !validGlob.MatchString(glob) {
			problems = append(problems, &sdk.ConfigError{Key: "allowlist", Message: fmt.Sprintf(
				`%q is not a package's name or a glob of one, such as "lib*-dev"; leave out any version or architecture`, glob)})
		}
	}
	return errors.Join(problems...)
}

func (c *config) plan(ctx context.Context, call *sdk.Call, in installArgs, turn chan struct{}) (sdk.Plan, error) {
	specs, err := parseSpecs(in.Packages, c.Allowlist)
	if err != nil {
		return sdk.Plan{}, err
	}
	sys, err := newSystem(ctx, call, in.TimeoutMs)
	if err != nil {
		return sdk.Plan{}, err
	}
	job := &job{system: sys, specs: specs, dryRun: in.DryRun, turn: turn}
	if job.name, job.manager, err = sys.detect(ctx, in.Manager); err != nil {
		return sdk.Plan{}, err
	}
	if i := slices.IndexFunc(specs, func(s spec) bool { return s.arch != "" }); i >= 0 && job.name == "pacman" {
		return sdk.Plan{}, sdk.Errorf(sdk.InvalidArguments, "packages: pacman takes no architecture; write %q", specs[i].name)
	}
	if os.Geteuid() != 0 && !in.DryRun {
		if err := sys.useSudo(ctx, c.Sudo); err != nil {
			return sdk.Plan{}, err
		}
	}
	argv := job.manager.install(specs)
	plan, err := run.Plan(ctx, call, sys.command(argv))
	plan.Commands, plan.Dir, plan.Run = [][]string{sys.asRoot(argv)}, "/", job.run
	return plan, err
}

package host

import (
	"context"
	"slices"
	"strconv"

	"github.com/skillhost/skillhost/internal/access"
)

// Layer is one layer of the sandbox, as it works on this machine.
type Layer struct {
	Name string `json:"name"`
	OK   bool   `json:"ok"`
	// Detail says what was found, and Remedy how to get a layer that is missing.
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Layers really tries each layer of the sandbox, whatever the config says.
func (h *Host) Layers(ctx context.Context) []Layer {
	var layers []Layer
	for _, l := range h.sandbox.Probe(ctx) {
		layers = append(layers, Layer{Name: l.Name, OK: l.OK, Detail: l.Detail, Remedy: l.Remedy})
	}
	return layers
}

// Validate returns a [*ConfigError] that lists each enabled plugin which is not
// running. [New] has refused every other mistake. The warnings are about what
// is allowed, but may not do what the operator expects.
func (h *Host) Validate() (warnings []string, err error) {
	found := &source{file: h.config.source.file}
	for _, s := range h.Skills() {
		path := []string{"skills", "enabled", strconv.Itoa(slices.Index(h.config.Skills.Enabled, s.Name))}
		if _, hasBlock := h.config.Plugins[s.Name]; hasBlock {
			path = []string{"plugin", s.Name}
		}
		if s.Err != nil {
			found.report(path, "%v", s.Err)
		}
	}
	for _, s := range h.skills {
		warnings = append(warnings, s.warnings()...)
	}
	slices.Sort(warnings)
	return slices.Compact(warnings), found.err()
}

func (s *skill) warnings() []string {
	warnings := s.grants.Access.Resolve(access.Files).Warnings
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.plugin != nil {
		for _, lack := range s.plugin.Warnings() {
			warnings = append(warnings, s.name+": "+lack)
		}
	}
	if s.grants.Files {
		return warnings
	}
	_, more, err := s.host.sandbox.Check(s.grants, nil)
	if err != nil {
		more = append(more, "every command of "+s.name+" will be refused: "+err.Error())
	}
	return append(warnings, more...)
}

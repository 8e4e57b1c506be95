package goread

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/skillhost/skillhost/sdk"
)

const dashboardVariable = "SKILLHOST_DASHBOARD_URL"

type dashboardArgs struct {
	Route string `json:"route,omitempty" jsonschema:"A path within the dashboard, such as /calls."`
}

func (s *skill) checkConfig(*sdk.Env) error {
	if _, err := parseBase(s.config.DashboardURL); err != nil && s.config.DashboardURL != "" {
		return &sdk.ConfigError{Key: "dashboard_url", Message: err.Error()}
	}
	return nil
}

func (s *skill) dashboardURL(_ context.Context, call *sdk.Call, in dashboardArgs) (sdk.Result, error) {
	address := cmp.Or(os.Getenv(dashboardVariable), s.config.DashboardURL, call.DashboardURL)
	if address == "" {
		return sdk.Result{}, sdk.Errorf(sdk.NotFound,
			"no dashboard is known; the operator can start one with mcp --dashboard, or set %s or go-read's dashboard_url", dashboardVariable)
	}
	base, err := parseBase(address)
	if err != nil {
		return sdk.Result{}, sdk.Errorf(sdk.Failed, "%s %w; ask the operator to mend it", dashboardVariable, err)
	}
	route, err := url.Parse(in.Route)
	if err != nil || route.Scheme != "" || route.Host != "" {
		return sdk.Result{}, sdk.Errorf(sdk.InvalidArguments, "route must be a path such as /calls, with no scheme or host")
	}
	link := base.JoinPath((&url.URL{Path: path.Clean("/" + route.Path)}).EscapedPath()[1:])
	link.RawQuery, link.Fragment = route.Query().Encode(), route.Fragment
	return sdk.Result{Text: link.String(), Data: map[string]string{"url": link.String()}}, nil
}

// parseBase drops every part of an address that could hold a token.
func parseBase(address string) (*url.URL, error) {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("must be an http or https address, such as https://agents.example.com")
	}
	return &url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}, nil
}

package dashboard_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/host/dashboard"
	"github.com/skillhost/skillhost/internal/testenv"
)

const config = `
skills { enabled = ["go-read", "go-write", "exec", "shell"] }
rule "confirm" {
  command  = "sync"
  decision = "ask"
}
`

// fixture is a real host, and its dashboard on a loopback server.
type fixture struct {
	*testenv.Host
	t          *testing.T
	dashboard  *dashboard.Dashboard
	url, token string
}

// serve mounts a dashboard at the path in options.URL.
func serve(t *testing.T, h *testenv.Host, options dashboard.Options) *fixture {
	t.Helper()
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	prefix := options.URL
	options.URL = server.URL + prefix
	d, err := dashboard.New(h.Host, options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(d.Close)
	mux.Handle(prefix+"/", d)
	f := &fixture{Host: h, t: t, dashboard: d}
	f.url, f.token, _ = strings.Cut(d.Link(), "#token=")
	return f
}

func start(t *testing.T) *fixture {
	t.Helper()
	return serve(t, testenv.Start(t, config), dashboard.Options{})
}

type response struct {
	status int
	header http.Header
	body   string
}

// send carries the token, unless the headers, given as names and values, replace it.
func (f *fixture) send(method, path string, headers ...string) response {
	f.t.Helper()
	r, err := http.NewRequestWithContext(f.t.Context(), method, f.url+path, nil)
	if err != nil {
		f.t.Fatal(err)
	}
	r.Header.Set("Authorization", "Bearer "+f.token)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	got, err := http.DefaultClient.Do(r)
	if err != nil {
		f.t.Fatal(err)
	}
	defer got.Body.Close()
	body, _ := io.ReadAll(got.Body)
	return response{got.StatusCode, got.Header, string(body)}
}

func (f *fixture) want(status int, method, path string, headers ...string) response {
	f.t.Helper()
	r := f.send(method, path, headers...)
	if r.status != status {
		f.t.Fatalf("%s %s %q: got %d %s, want %d", method, path, headers, r.status, r.body, status)
	}
	return r
}

func get[T any](f *fixture, path string) (value T) {
	f.t.Helper()
	if err := json.Unmarshal([]byte(f.want(http.StatusOK, "GET", "api/"+path).body), &value); err != nil {
		f.t.Fatal(err)
	}
	return value
}

type row struct {
	ID, State, Why, Summary string
	Asking                  bool
}

func (f *fixture) rows() []row { return get[struct{ Rows []row }](f, "calls").Rows }

func line(command string) testenv.Args { return testenv.Args{"command": command} }

// ask makes a call that needs approval, and returns once the page shows its question.
func (f *fixture) ask(command string, options ...host.CallOption) (id string, result <-chan *host.Result) {
	f.t.Helper()
	done := make(chan *host.Result, 1)
	go func() { done <- f.Do("shell_run_command", line(command), options...) }()
	testenv.Eventually(f.t, "the call waits", func() bool {
		for _, r := range f.rows() {
			if r.Asking {
				id = r.ID
			}
		}
		return id != ""
	})
	return id, done
}

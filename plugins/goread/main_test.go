package goread_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

type page struct {
	Stdout, Stderr string
	ExitCode       int
	Truncated      bool
	NextOffset     int64
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeFiles(t testing.TB, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		testenv.WriteFile(t, filepath.Join(dir, name), content)
	}
}

func start(t testing.TB, hcl string, files map[string]string) *testenv.Host {
	t.Helper()
	h := testenv.Start(t, hcl)
	writeFiles(t, h.Workspace, files)
	return h
}

func run(h *testenv.Host, argv ...string) *host.Result {
	return h.Do("go_read_run", testenv.Args{"command": argv[0], "argv": argv[1:]})
}

func wantOutput(t *testing.T, h *testenv.Host, want string, argv ...string) {
	t.Helper()
	if got := testenv.Data[page](t, testenv.Want(t, run(h, argv...), "")).Stdout; got != want {
		t.Errorf("%q printed %.300q, want %.300q", argv, got, want)
	}
}

func numbers(n int) string {
	var lines strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintln(&lines, i)
	}
	return lines.String()
}

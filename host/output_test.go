package host_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

func TestLongOutputKeepsItsEndsAndCanBePaged(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, execFull)
	var log strings.Builder
	for i := 0; log.Len() < 8<<20; i++ {
		fmt.Fprintf(&log, "línea %d 日本語 😀\n", i)
	}
	log.WriteString("FATAL: the one error\n")
	testenv.WriteFile(t, filepath.Join(h.Workspace, "log"), log.String())

	r := testenv.Want(t, h.Do("exec_run", args{"command": "cat", "argv": "log"}), "", "línea 0 ", "FATAL: the one error", "exec_job")
	if data := testenv.Data[testenv.Command](t, r); !data.Truncated || len(data.Stdout) > 30000 || len(r.Text) > 30500 || strings.ContainsRune(r.Text, '\uFFFD') {
		t.Errorf("truncated %v, %d bytes of data, %d of text", data.Truncated, len(data.Stdout), len(r.Text))
	}
	var paged strings.Builder
	for offset := int64(0); ; {
		p := readJob(t, h, args{"id": r.ID, "offset": offset})
		if p.Output == "" {
			break
		}
		paged.WriteString(p.Output)
		offset = p.NextOffset
	}
	if paged.String() != log.String() {
		t.Errorf("paging gave %d bytes that differ from the %d printed", paged.Len(), log.Len())
	}

	for range 4 {
		h.Must("exec_run", args{"command": "cat", "argv": "log"})
	}
	testenv.Want(t, h.Do("exec_job", args{"action": "output", "id": r.ID}), host.NotFound, "32 MiB")
}

func TestAShortErrorSurvivesLongOutput(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, execFull)
	testenv.Want(t, h.Do("exec_run", sh("seq 100000; echo the-error >&2; seq 100000")), "", "[stderr]\nthe-error")
}

func TestTextIsWhatATerminalShows(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, execFull)
	r := h.Must("exec_run", sh(`printf '10%%\r50%%\r\033[32m100%%\033[0m\n\346\227'; sleep 0.05; printf '\245\n'`))
	if data := testenv.Data[testenv.Command](t, r); r.Text != "100%\n日\n[exit status 0]" || data.Stdout != "10%\r50%\r\x1b[32m100%\x1b[0m\n日\n" {
		t.Errorf("text %q, stdout %q", r.Text, data.Stdout)
	}
	r = h.Must("exec_run", sh(`printf 'a\000b\377c'`))
	if encoded, err := json.Marshal(r); err != nil || !json.Valid(encoded) || testenv.Data[testenv.Command](t, r).Stdout != "a\x00b\uFFFDc" {
		t.Errorf("%v: %s", err, encoded)
	}
}

func TestSecretsAreMaskedHoweverTheyAreCut(t *testing.T) {
	const secret = "zq7-secret-value-zq9"
	t.Setenv("TOKEN", secret)
	h := testenv.Start(t, "skills {\n enabled = [\"exec\", \"go-read\"]\n exec {\n mode = \"full\"\n max_output_bytes = 100010\n}\n}\naccess { secrets = [\"TOKEN\"] }\nlimits { result_bytes = 1000 }")
	var live strings.Builder
	var seen []*host.Result
	for script, code := range map[string]host.Code{
		`printf %s "${TOKEN%%-value*}"; sleep 0.05; echo "${TOKEN#*secret}"`: "",
		`for i in $(seq 500); do printf %s "$TOKEN"; done`:                   "",
		`head -c 100000 /dev/zero | tr '\0' .; echo "$TOKEN"`:                host.OutputLimit,
		`echo "$TOKEN" > file; echo "$TOKEN" >&2; exit 1`:                    host.Exit,
	} {
		r := testenv.Want(t, h.Do("exec_run", sh(script), host.StreamOutput(&live, &live)), code, "[masked]")
		seen = append(seen, r, h.Must("exec_job", args{"action": "output", "id": r.ID, "offset": -100}))
	}
	seen = append(seen, h.Must("go_read_run", args{"command": "cat", "argv": "file"}), h.Do("exec_run", args{"command": secret}), h.Do(secret, nil))
	log, _ := h.Audit(t)
	if all := string(testenv.JSON(t, seen)) + live.String() + log; strings.Contains(all, "zq7-") || strings.Contains(all, "-zq9") {
		t.Errorf("part of the secret shows in:\n%.3000s", all)
	}
}

func TestOutputIsLive(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, execFull)
	// The command can end only if its first line is delivered while it runs.
	release := onWrite(sync.OnceFunc(func() { testenv.WriteFile(t, filepath.Join(h.Workspace, "go"), "") }))
	r := h.Do("exec_run", sh("echo first; until [ -e go ]; do sleep 0.01; done; echo last"), host.StreamOutput(release, nil))
	testenv.Want(t, r, "", "first\nlast")
}

func TestAStalledConsumerStallsOnlyItsOwnCall(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, execFull)
	stalled, resume, result := make(chan struct{}), make(chan struct{}), make(chan *host.Result)
	go func() {
		stall := onWrite(sync.OnceFunc(func() { close(stalled); <-resume }))
		result <- h.Do("exec_run", sh("head -c 9000000 /dev/zero; touch finished"), host.StreamOutput(stall, nil))
	}()
	<-stalled
	for range 5 {
		h.Must("exec_run", sh("head -c 3000000 /dev/zero; test ! -e finished"))
	}
	close(resume)
	testenv.Want(t, <-result, "")
}

type brokenPipe struct{}

func (brokenPipe) Write([]byte) (int, error) { return 0, errors.New("reader gone") }

func TestAFailingConsumerStopsTheCommand(t *testing.T) {
	t.Parallel()
	h := testenv.Start(t, execFull)
	testenv.Want(t, h.Do("exec_run", sh("echo x; sleep 60"), host.StreamOutput(brokenPipe{}, nil)), host.Canceled, "reader gone")
}

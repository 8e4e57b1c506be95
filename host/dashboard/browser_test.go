package dashboard_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/skillhost/skillhost/internal/testenv"
)

// browse plays a script from testdata against the real binary, in Chromium.
func browse(t testing.TB, script string) []byte {
	t.Helper()
	node, chromium := testenv.Program(t, "node"), testenv.Program(t, "chromium")
	if _, err := os.Stat(filepath.Join(testenv.Root(), "e2e", "node_modules", "playwright-core")); err != nil {
		testenv.Skip(t, "playwright-core is not installed; run npm ci in e2e")
	}
	site := testenv.NewSite(t, config)
	cmd := exec.CommandContext(t.Context(), node, filepath.Join("testdata", script), filepath.Join(testenv.Bin(t), "skillhost"), site.ConfigPath, chromium)
	cmd.Stderr = t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func TestAnOperatorsSessionInChromium(t *testing.T) {
	t.Parallel()
	browse(t, "operate.mjs")
}

func BenchmarkPageUnderLoad(b *testing.B) {
	var figures map[string]float64
	for b.Loop() {
		if err := json.Unmarshal(browse(b, "load.mjs"), &figures); err != nil {
			b.Fatal(err)
		}
	}
	for unit, figure := range figures {
		b.ReportMetric(figure, unit)
	}
}

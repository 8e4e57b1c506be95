package exec_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
)

func writePackage(t *testing.T, nodeModules, name, greeting string) {
	t.Helper()
	testenv.WriteFile(t, filepath.Join(nodeModules, name, "package.json"), `{"type":"module","exports":"./index.js"}`)
	testenv.WriteFile(t, filepath.Join(nodeModules, name, "index.js"), "export default '"+greeting+"'")
}

func scriptsIn(dir string) (found []string) {
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		if strings.HasSuffix(path, ".mjs") {
			found = append(found, path)
		}
		return nil
	})
	return found
}

func TestScriptImportsTheHostsPackages(t *testing.T) {
	testenv.Program(t, "node")
	h := testenv.Start(t, allowlisted)
	script := args{"cwd": "app", "argv": []string{"--flag"}, "source": `
		import greeting from "greeting"; import {readFileSync} from "node:fs";
		console.log(greeting, readFileSync(process.cwd() + "/name.txt", "utf8"), process.argv[2])`}
	testenv.WriteFile(t, filepath.Join(h.Workspace, "app", "name.txt"), "project")
	writePackage(t, filepath.Join(h.Workspace, "app", "node_modules"), "greeting", "from-project")
	testenv.Want(t, h.Do("exec_node_script", script), host.Exit, "npm install --prefix")

	writePackage(t, filepath.Join(h.StateDir, "node", "node_modules"), "greeting", "from-host")
	testenv.Want(t, h.Do("exec_node_script", script), "", "from-host project --flag")
	if entries, _ := os.ReadDir(filepath.Join(h.Workspace, "app")); len(entries) != 2 {
		t.Errorf("the script left something in the project: %v", entries)
	}
}

func TestScriptIsAlwaysRemoved(t *testing.T) {
	testenv.Program(t, "node")
	h := testenv.Start(t, allowlisted)
	for source, code := range map[string]host.Code{"1": "", "throw new Error('x')": host.Exit, "setInterval(() => {}, 1000)": host.Timeout} {
		call := args{"source": source}
		if code == host.Timeout {
			call["timeoutMs"] = 300
		}
		testenv.Want(t, h.Do("exec_node_script", call), code)
		if left := scriptsIn(h.Dir); left != nil {
			t.Errorf("%s left %v", source, left)
		}
	}
	if e := h.Explain(t.Context(), "exec_node_script", []byte(`{"source":"1"}`)); e.Decision != "allow" || scriptsIn(h.Dir) != nil {
		t.Errorf("explain gave %+v, and left %v", e, scriptsIn(h.Dir))
	}
}

func TestScriptIsGatedAsNodeIs(t *testing.T) {
	noNode := testenv.Start(t, "skills {\n enabled = [\"exec\"]\n exec { allowlist = [\"git\"] }\n}")
	testenv.Want(t, noNode.Do("exec_node_script", args{"source": "1"}), host.Denied, "not allowlisted")
	ruled := testenv.Start(t, allowlisted+"\nrule \"no-node\" {\n command = \"node\"\n decision = \"deny\"\n}")
	testenv.Want(t, ruled.Do("exec_node_script", args{"source": "1"}), host.Denied, "no-node")
}

func TestEnvFile(t *testing.T) {
	testenv.Program(t, "node")
	h := testenv.Start(t, allowlisted+"\n"+`access { hide = [".env.production"] }`)
	testenv.WriteFile(t, filepath.Join(h.Workspace, "app", ".env"), "\ufeffexport KEY='pa$$word #1-long'\r\nURL=postgres://me:pw1@db/app\r\nMODE=dev\r\nBOTH=file\r\n")
	testenv.WriteFile(t, filepath.Join(h.Workspace, ".env.production"), "KEY=hidden-value")
	testenv.WriteFile(t, filepath.Join(h.Workspace, "loader.env"), "NODE_OPTIONS=--require=./x.js")
	testenv.WriteFile(t, filepath.Join(h.Dir, "outside.env"), "KEY=outside-value")

	var live strings.Builder
	r := h.Do("exec_node_script", args{"cwd": "app", "envFile": ".env", "env": args{"BOTH": "call"}, "source": `
		const {KEY, URL: url, MODE, BOTH} = process.env;
		console.log(KEY.length, MODE, BOTH, new URL(url).password, JSON.stringify({url}));
		process.stdout.write(KEY.slice(0, 5));
		await new Promise(done => setTimeout(done, 50));
		console.log(KEY.slice(5));
		throw new Error(KEY)`}, host.StreamOutput(&live, &live))
	testenv.Want(t, r, host.Exit, `16 dev call [masked] {"url":"[masked]"}`, "Error: [masked]")
	log, _ := h.Audit(t)
	for _, secret := range []string{"pa$$w", "#1-long", "pw1"} {
		if strings.Contains(r.Text+string(r.Data)+live.String()+log, secret) {
			t.Errorf("%q was not masked", secret)
		}
	}
	for file, code := range map[string]host.Code{".env": host.NotFound, ".env.production": host.Denied, "../outside.env": host.Denied, "loader.env": host.Denied} {
		testenv.Want(t, h.Do("exec_node_script", args{"envFile": file, "source": "console.log(process.env.KEY)"}), code, "envFile")
	}
}

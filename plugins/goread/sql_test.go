package goread_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/ext/fts5"

	"github.com/skillhost/skillhost/host"
	"github.com/skillhost/skillhost/internal/testenv"
	"github.com/skillhost/skillhost/internal/testenv/gnu"
)

const people = `CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT NOT NULL);
	INSERT INTO t (name) VALUES ('ann'), ('bo'), ('cy'), ('di');`

// database opens app.db in the test's process, which is another than the plugin's.
func database(t *testing.T, h *testenv.Host, script string) *sqlite3.Conn {
	t.Helper()
	conn, err := sqlite3.Open(filepath.Join(h.Workspace, "app.db"))
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	check(t, fts5.Register(conn))
	check(t, conn.Exec("PRAGMA busy_timeout=10000; PRAGMA synchronous=OFF;"+script))
	return conn
}

func ask(h *testenv.Host, sql string, params ...any) *host.Result {
	return h.Do("go_read_sql", testenv.Args{"path": "app.db", "sql": sql, "params": params})
}

func wantRows(t *testing.T, r *host.Result, want string) {
	t.Helper()
	if got := testenv.Data[struct{ Rows json.RawMessage }](t, testenv.Want(t, r, "")).Rows; string(got) != want {
		t.Errorf("got the rows %s, want %s", got, want)
	}
}

func TestSQL(t *testing.T) {
	h := start(t, "", map[string]string{"notes.txt": "not a database at all"})
	database(t, h, people+`CREATE VIEW v AS SELECT name FROM t; CREATE VIRTUAL TABLE f USING fts5(body); INSERT INTO f VALUES ('red fox');`)
	wantRows(t, ask(h, "SELECT name FROM t WHERE id = ? OR name = ?; -- two", 1, "cy"), `[["ann"],["cy"]]`)
	wantRows(t, ask(h, "SELECT 'drop table', 9007199254740993, ?, 1.5, NULL, x'00ff', 1e999", 9007199254740993),
		`[["drop table",9007199254740993,9007199254740993,1.5,null,"x'00ff'","Inf"]]`)
	wantRows(t, ask(h, "SELECT value FROM json_each('[7]')"), `[[7]]`)
	wantRows(t, ask(h, "SELECT body FROM f WHERE f MATCH 'fox'"), `[["red fox"]]`)
	wantRows(t, ask(h, "PRAGMA journal_mode"), `[["delete"]]`)
	testenv.Want(t, ask(h, "PRAGMA table_info(t)"), "", `"name","TEXT"`)
	testenv.Want(t, ask(h, ""), "", `["t","table","id INTEGER PRIMARY KEY, name TEXT NOT NULL",[[1,"ann"],[2,"bo"],[3,"cy"]]]`, `["v","view","name TEXT",null]`)
	testenv.Want(t, ask(h, "SELECT * FROM absent"), "invalid_arguments", "no such table", "leave out sql")
	testenv.Want(t, ask(h, "SELECT ?"), "invalid_arguments", "1 placeholders")
	testenv.Want(t, ask(h, "SELECT 1; SELECT 2"), "invalid_arguments", "more than one")
	testenv.Want(t, h.Do("go_read_sql", `{"path": "notes.txt"}`), "failed", "not an SQLite database")
	testenv.Want(t, h.Do("go_read_sql", `{"path": "absent.db"}`), "not_found")
}

func TestSQLChangesNothing(t *testing.T) {
	h := start(t, "", nil)
	check(t, database(t, h, "PRAGMA journal_mode=WAL;"+people).Close())
	before, other := gnu.Snapshot(t, h.Workspace), filepath.Join(h.Workspace, "other.db")
	for _, sql := range []string{
		"WITH x AS (SELECT 1) DELETE FROM t", "INSERT INTO t (name) VALUES ('x') RETURNING id", "DROP TABLE t", "CREATE TEMP TABLE u (a)",
		"ATTACH '" + other + "' AS o", "VACUUM INTO '" + other + "'", "VACUUM", "SELECT 1; DELETE FROM t", "BEGIN EXCLUSIVE",
		"PRAGMA user_version = 7", "PRAGMA journal_mode = DELETE", "PRAGMA wal_checkpoint", "PRAGMA writable_schema = ON",
	} {
		testenv.Want(t, ask(h, sql), "denied", "only a statement that reads")
	}
	wantRows(t, ask(h, "SELECT count(*) FROM t"), "[[4]]")
	if diff := gnu.Snapshot(t, h.Workspace).Diff(before); diff != "" {
		t.Error(diff)
	}
}

func TestSQLSeesOnlyWholeTransactions(t *testing.T) {
	for _, mode := range []string{"WAL", "DELETE"} {
		t.Run(mode, func(t *testing.T) {
			h := start(t, "", nil)
			conn := database(t, h, "PRAGMA wal_autocheckpoint=20; PRAGMA journal_mode="+mode+`;
				CREATE TABLE a AS SELECT value AS id, 0 AS n, zeroblob(1000) AS pad FROM generate_series(1, 200);`)
			stop, stopped := make(chan struct{}), make(chan error)
			go func() { stopped <- transfer(conn, stop) }()
			for range 40 {
				wantRows(t, ask(h, "SELECT sum(n), count(*) FROM a"), "[[0,200]]")
			}
			close(stop)
			check(t, <-stopped)
			check(t, conn.Exec("DELETE FROM a WHERE id > 7; BEGIN; DELETE FROM a"))
			wantRows(t, ask(h, "SELECT count(*) FROM a"), "[[7]]")
		})
	}
}

func transfer(conn *sqlite3.Conn, stop chan struct{}) error {
	for {
		select {
		case <-stop:
			return nil
		case <-time.After(100 * time.Microsecond):
		}
		if err := conn.Exec("UPDATE a SET n = n + iif(id <= 100, 1, -1)"); err != nil {
			return err
		}
	}
}

func TestSQLSideFilesAreChecked(t *testing.T) {
	h := start(t, "access {\nhide = [\"app.db-wal\"]\n}\n", nil)
	database(t, h, "PRAGMA journal_mode=WAL;"+people)
	testenv.Want(t, ask(h, "SELECT * FROM t"), "denied", "-wal")

	h = start(t, "", map[string]string{"../log": "outside"})
	check(t, database(t, h, "PRAGMA journal_mode=WAL;"+people).Close())
	check(t, os.Symlink("../log", filepath.Join(h.Workspace, "app.db-wal")))
	testenv.Want(t, ask(h, "SELECT * FROM t"), "failed", "-wal")
}

func TestSQLLimitsLeaveThePluginWorking(t *testing.T) {
	const endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "
	h := start(t, "", nil)
	database(t, h, people)
	testenv.Want(t, ask(h, endless+"SELECT n FROM c"), "", "[rows: 200; cut")
	testenv.Want(t, h.Do("go_read_sql", testenv.Args{"path": "app.db", "sql": endless + "SELECT n FROM c", "maxRows": 5000}), "", "[rows: 1000; cut", "lowered")
	testenv.Want(t, ask(h, "SELECT hex(zeroblob(100000))"), "", "200000 bytes; use substr")
	testenv.Want(t, ask(h, "SELECT hex(zeroblob(900000000))"), "failed", "32 MiB")
	testenv.Want(t, ask(h, endless+"SELECT hex(zeroblob(1000000)) || n FROM c ORDER BY n DESC"), "failed", "256 MiB")
	testenv.Want(t, ask(h, "SELECT "+strings.Repeat("(", 40000)+"1"+strings.Repeat(")", 40000)), "invalid_arguments")
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	if r := h.Call(ctx, "go_read_sql", testenv.JSON(t, testenv.Args{"path": "app.db", "sql": endless + "SELECT count(*) FROM c"})); r.OK {
		t.Error("an endless query succeeded")
	}
	wantRows(t, ask(h, "SELECT count(*) FROM t"), "[[4]]")
}

package packages

import (
	"slices"
	"strings"
	"testing"

	"github.com/skillhost/skillhost/sdk"
)

func TestNames(t *testing.T) {
	for _, name := range []string{"g++", "libc6:amd64", "jq=1.6-2.1", "python3.11", "vim:i386=2:9.0~rc1+b1", "NetworkManager", "0ad"} {
		if _, err := parseSpecs([]string{name}, nil); err != nil {
			t.Errorf("%q: %v", name, err)
		}
	}
	for _, name := range []string{
		"", "-oX=y", "jq-", "jq=1-", "./a.deb", "a.deb", "a.RPM", "a-1-any.pkg.tar.zst", "https://example.com/a", "/usr/bin/jq", "jq/sid",
		"a;b", "a b", "a,b", "jq\n", "lib*", "?installed", "~i", "@group", "task^", "a>=1", "jq=", "jq:", "é", strings.Repeat("a", 201),
	} {
		if _, err := parseSpecs([]string{name}, nil); sdk.CodeOf(err) != sdk.InvalidArguments {
			t.Errorf("%q: got %v", name, err)
		}
	}
	for _, count := range []int{0, maxPackages + 1} {
		if _, err := parseSpecs(slices.Repeat([]string{"jq"}, count), nil); sdk.CodeOf(err) != sdk.InvalidArguments {
			t.Errorf("%d names: got %v", count, err)
		}
	}
}

func TestAllowlist(t *testing.T) {
	for name, want := range map[string]sdk.Code{
		"jq": "", "jq=1.6": "", "libssl-dev:amd64": "", "jq+": sdk.Denied, "libssl3": sdk.Denied, "libc6=1-dev": sdk.Denied,
	} {
		if _, err := parseSpecs([]string{"jq", name}, []string{"jq", "lib*-dev"}); sdk.CodeOf(err) != want {
			t.Errorf("%q: got %v, want %q", name, err, want)
		}
	}
	if _, err := parseSpecs([]string{"jq"}, []string{}); sdk.CodeOf(err) != sdk.Denied {
		t.Errorf("an empty allowlist: got %v", err)
	}
}

func TestTheDistributionsManagerComesFirst(t *testing.T) {
	for release, want := range map[string]string{
		"ID=ubuntu\nID_LIKE=debian\n": "apt", "ID=manjaro\nID_LIKE=arch\n": "pacman", "ID=fedora": "dnf",
		"ID=\"rocky\"\nID_LIKE=\"rhel centos\"\n": "dnf", "": "apt",
	} {
		if got := preferred(release); got[0] != want || len(got) != 3 {
			t.Errorf("%q: got %q", release, got)
		}
	}
}

const transaction = `Dependencies resolved.
 Package   Arch   Version   Repo   Size
Installing:
 a-long-name
           noarch
                  1:2.0-1   main   5.9 k
     replacing  old.noarch 1.0-1
Upgrading:
 b         x86_64 3-1       main   1 M
Removing dependent packages:
 c         x86_64 1-1       @main  1 M

Transaction Summary
Install  1 Package
`

func TestTransactionWithWrappedRows(t *testing.T) {
	added, removed := parseTransaction(transaction)
	if !slices.Equal(added, []pkg{{"a-long-name", "1:2.0-1", "noarch"}, {"b", "3-1", "x86_64"}}) || !slices.Equal(removed, []string{"old.noarch", "c"}) {
		t.Errorf("got %v, %v", added, removed)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("libc6:amd64=2.36-9")
	f.Add(transaction)
	f.Add(" jq | 1.6 | file:/repo ./ Packages\n")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := parseSpec(text); err == nil && (text[0] == '-' || strings.HasSuffix(text, "-") || strings.ContainsAny(text, "/*?[ \n\x00")) {
			t.Fatalf("%q was accepted", text)
		}
		added, _ := parseTransaction(text)
		for _, p := range slices.Concat(added, parseMadison(text), parseList(text, "")) {
			if p.Version == "" {
				t.Fatalf("%+v has no version", p)
			}
		}
	})
}

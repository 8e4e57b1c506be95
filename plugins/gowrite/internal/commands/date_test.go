package commands

import (
	"strings"
	"testing"
	"time"

	"github.com/skillhost/skillhost/sdk"
)

func now() time.Time { return time.Date(2024, time.March, 10, 12, 0, 0, 0, time.FixedZone("", 3600)) }

func TestDates(t *testing.T) {
	for text, want := range map[string]string{
		"2 days ago": "2024-03-08 11:00:00", "1 hour": "2024-03-10 12:00:00", "-1 week": "2024-03-03 11:00:00", "yesterday": "2024-03-09 11:00:00",
		"2001-02-03 04:05": "2001-02-03 03:05:00", "2001-02-03 04:05:06 UTC": "2001-02-03 04:05:06", "2001-02-03 04:05:06 -0100": "2001-02-03 05:05:06",
		"@0": "1970-01-01 00:00:00", "02/03/2001": "", "2001-02-30": "", "9999 years": "", "many days ago": "",
	} {
		got, err := parseDate(text, now())
		if (err != nil) != (want == "") || err == nil && got.UTC().Format(time.DateTime) != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
	if got, err := parseStamp("01020304", now()); err != nil || got.Format(time.DateTime) != "2024-01-02 03:04:00" {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzDate(f *testing.F) {
	f.Add("200102030405.06")
	f.Add("3 months ago")
	f.Fuzz(func(t *testing.T, text string) {
		for _, parse := range []func(string, time.Time) (time.Time, error){parseDate, parseStamp} {
			if got, err := parse(text, now()); err == nil && !time.Unix(0, got.UnixNano()).Equal(got) {
				t.Errorf("%q gave %v, which a file cannot have", text, got)
			}
		}
	})
}

// FuzzParse checks that any line is either accepted or refused as the caller's mistake.
func FuzzParse(f *testing.F) {
	for _, line := range []string{"-R -x -- a", "-t a -T b", "-a --exclude=[ a: b", "-m u+s -d"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		for _, name := range Names() {
			_, err := Parse(name, strings.Split(line, " "))
			if code := sdk.CodeOf(err); code != "" && code != sdk.InvalidArguments && code != sdk.Denied {
				t.Errorf("%s %s: %s: %v", name, line, code, err)
			}
		}
	})
}

package filemode

import "testing"

func TestApply(t *testing.T) {
	for _, c := range []struct {
		text       string
		isDir      bool
		from, want uint32
	}{
		{"755", true, 0o2700, 0o2755}, {"00755", true, 0o2700, 0o755}, {"755", false, 0o4700, 0o755},
		{"g-s", true, 0o2755, 0o755}, {"g=rx", true, 0o2770, 0o2750}, {"+w", false, 0o444, 0o644},
		{"=r", false, 0o777, 0o444}, {"a+X", false, 0o644, 0o644}, {"a+X", false, 0o744, 0o755},
		{"u+x,go=u-w", false, 0o600, 0o755}, {"o+t", true, 0o777, 0o1777}, {"u+t", true, 0o777, 0o777},
	} {
		change, err := Parse(c.text)
		if got := change.Apply(c.from, c.isDir, 0o022); err != nil || got != c.want {
			t.Errorf("%s on %o: got %o, %v", c.text, c.from, got, err)
		}
	}
}

func TestInvalidModes(t *testing.T) {
	for _, text := range []string{"", "8", "17777", "u", "u+x,", "u+gx", "x", "7 55", "u+x\n"} {
		if _, err := Parse(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestString(t *testing.T) {
	if got := String(0o5640) + String(0o3771); got != "5640 (rwSr----T)3771 (rwxrws--t)" {
		t.Error(got)
	}
}

// FuzzParse checks that SetsID sees every way to gain the setuid or setgid bit.
func FuzzParse(f *testing.F) {
	f.Add("u+s,g=u", uint32(0o644), false)
	f.Add("2755", uint32(0o755), true)
	f.Fuzz(func(t *testing.T, text string, mode uint32, isDir bool) {
		change, err := Parse(text)
		if mode &= all; err != nil {
			return
		}
		if got := change.Apply(mode, isDir, 0o022); got > all || got&^mode&SetID != 0 && !change.SetsID() {
			t.Errorf("%q made %o of %o", text, got, mode)
		}
	})
}

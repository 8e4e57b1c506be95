package commands

import (
	"strings"
	"testing"

	"github.com/skillhost/skillhost/sdk"
)

func TestAFlagsValueIsNoOperand(t *testing.T) {
	for _, line := range []string{"mkdir -m 755", "touch -d now", "touch -t 202401020304", "touch -r a", "cp -t a", "mv -t a", "chmod 755", "rm -r"} {
		words := strings.Fields(line)
		_, err := Parse(words[0], words[1:])
		if sdk.CodeOf(err) != sdk.InvalidArguments || !strings.Contains(err.Error(), "missing operand") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

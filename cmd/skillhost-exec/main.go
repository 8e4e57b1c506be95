// Command skillhost-exec is the exec skill's plugin.
package main

import (
	"github.com/skillhost/skillhost/plugins/exec"
	"github.com/skillhost/skillhost/sdk"
)

func main() { sdk.Serve(exec.Skill()) }

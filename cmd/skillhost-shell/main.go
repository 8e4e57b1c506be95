// Command skillhost-shell is the plugin binary of the shell skill.
package main

import (
	"github.com/skillhost/skillhost/plugins/shell"
	"github.com/skillhost/skillhost/sdk"
)

func main() { sdk.Serve(shell.Skill()) }

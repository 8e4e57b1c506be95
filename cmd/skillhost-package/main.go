// Command skillhost-package is the plugin binary of the package skill.
package main

import (
	"github.com/skillhost/skillhost/plugins/packages"
	"github.com/skillhost/skillhost/sdk"
)

func main() { sdk.Serve(packages.Skill()) }

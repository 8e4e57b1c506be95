// Command skillhost-go-write is the go-write skill's plugin.
package main

import (
	"github.com/skillhost/skillhost/plugins/gowrite"
	"github.com/skillhost/skillhost/sdk"
)

func main() { sdk.Serve(gowrite.Skill()) }

// Command skillhost-go-read is the go-read skill's plugin.
package main

import (
	"github.com/skillhost/skillhost/plugins/goread"
	"github.com/skillhost/skillhost/sdk"
)

func main() { sdk.Serve(goread.Skill()) }

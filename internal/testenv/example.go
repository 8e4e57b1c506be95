package testenv

import (
	"log"
	"os"
)

// ExampleBin is [Bin] for an example, which has no test to fail.
func ExampleBin() string {
	if dir := os.Getenv(binVariable); dir != "" {
		return dir
	}
	dir, err := build("bin", "./cmd/...")
	if err != nil {
		log.Fatal(err)
	}
	return dir
}

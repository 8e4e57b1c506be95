package main

import (
	"testing"

	"github.com/skillhost/skillhost/sdk/skilltest"
)

func TestGreet(t *testing.T) {
	h := skilltest.Start(t, "hello")
	if got := h.Must("hello_greet", `{"name": "Ada"}`).Text; got != "Hello, Ada!" {
		t.Errorf("got %q", got)
	}
}

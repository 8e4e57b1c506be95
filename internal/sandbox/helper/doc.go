// Package helper is the program skillhost-sandbox. As the launcher it starts
// supervisors and makes network namespaces. As a supervisor it confines one
// command, holds it to its limits and sees that nothing of it survives.
//
// It starts once for each command, so it imports as little as it can.
package helper

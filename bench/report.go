package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

const (
	speedHeader = "| Work | Samples | skillhost | p99 | Beside | Median | p99 | Ratio | Goal | Result |"
	scaleHeader = "| Work | Sizes | Time | At ten times | Ratio | Memory | At ten times | Ratio | Result |"
)

// A line is one line of a Markdown table.
type line []string

func (l line) String() string { return "| " + strings.Join(l, " | ") + " |" }

// versus holds the ratio of two medians to a goal: a floor for a rate, and else a ceiling.
func versus(work string, ours, peer *contender, goal float64) line {
	l := append(ours.cells(work), peer.name)
	if peer.err != nil {
		return append(l, "", "", "", ours.bound(goal, "×"), "not measured: "+oneLine(peer.err))
	}
	ratio := ours.median() / peer.median()
	return append(l, peer.show(peer.median()), peer.show(peer.tail()), figure(ratio), ours.bound(goal, "×"), verdict(ours.meets(ratio, goal)))
}

// alone holds a median to a goal in its own unit.
func alone(work string, ours *contender, goal float64) line {
	return append(ours.cells(work), "", "", "", "", ours.bound(goal, ours.unit), verdict(ours.meets(ours.median(), goal)))
}

func (c *contender) cells(work string) line {
	return line{work, strconv.Itoa(len(c.values)), c.show(c.median()), c.show(c.tail())}
}

func (c *contender) isRate() bool { return strings.HasSuffix(c.unit, "/s") }

func (c *contender) meets(value, goal float64) bool {
	if c.isRate() {
		return value >= goal
	}
	return value <= goal
}

func (c *contender) bound(goal float64, unit string) string {
	if c.isRate() {
		return fmt.Sprintf("≥ %.3g %s", goal, unit)
	}
	return fmt.Sprintf("≤ %.3g %s", goal, unit)
}

func (c *contender) show(value float64) string { return figure(value) + " " + c.unit }

// figure keeps three digits, and never uses an exponent.
func figure(value float64) string {
	decimals := min(3, max(0, 2-math.Floor(math.Log10(math.Abs(value)))))
	return strconv.FormatFloat(value, 'f', int(decimals), 64)
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func oneLine(err error) string {
	return fmt.Sprintf("%.300s", strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), "|", " ")), " "))
}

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

// noGoal marks a line that is there only to explain another.
const noGoal = 0

// A line is one line of a Markdown table.
type line []string

func (l line) String() string { return "| " + strings.Join(l, " | ") + " |" }

// versus holds the ratio of two medians to a goal: a floor for a rate, and else a ceiling.
func versus(work string, ours, peer *contender, goal float64) line {
	l := append(ours.cells(work), peer.name)
	if peer.err != nil {
		return append(l, "", "", "", "", "not measured: "+oneLine(peer.err))
	}
	ratio := ours.median() / peer.median()
	return append(append(l, peer.show(peer.median()), peer.show(peer.tail()), figure(ratio)), ours.judge(ratio, goal, "×")...)
}

// alone holds a median to a goal in its own unit.
func alone(work string, ours *contender, goal float64) line {
	return append(append(ours.cells(work), "", "", "", ""), ours.judge(ours.median(), goal, ours.unit)...)
}

func (c *contender) cells(work string) line {
	return line{work, strconv.Itoa(len(c.values)), c.show(c.median()), c.show(c.tail())}
}

func (c *contender) isRate() bool { return strings.HasSuffix(c.unit, "/s") }

// judge returns the cells of the goal and the result.
func (c *contender) judge(value, goal float64, unit string) line {
	switch {
	case goal == noGoal:
		return line{"", ""}
	case c.isRate():
		return line{fmt.Sprintf("≥ %.3g %s", goal, unit), verdict(value >= goal)}
	}
	return line{fmt.Sprintf("≤ %.3g %s", goal, unit), verdict(value <= goal)}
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

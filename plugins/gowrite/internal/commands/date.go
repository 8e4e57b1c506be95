package commands

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// parseDate reads the forms of touch -d that are in common use.
func parseDate(text string, now time.Time) (time.Time, error) {
	if when, ok := relativeDate(text, now); ok && inRange(when) {
		return when, nil
	}
	for _, clock := range []string{"", " 15:04", " 15:04:05", "T15:04", "T15:04:05"} {
		for _, zone := range []string{"", "Z07:00", " Z07:00", "Z0700", " Z0700", " UTC"} {
			place := now.Location()
			if zone == " UTC" {
				place = time.UTC
			}
			if when, err := time.ParseInLocation("2006-01-02"+clock+zone, text, place); err == nil && inRange(when) {
				return when, nil
			}
		}
	}
	return time.Time{}, fmt.Errorf(`invalid date %q; write one between 1902 and 2261, as "2024-05-17 13:45:00", "@1700000000" or "2 days ago"`, text)
}

// inRange keeps to the years that file systems store and that fit in nanoseconds.
func inRange(when time.Time) bool { return when.Year() >= 1902 && when.Year() <= 2261 }

func relativeDate(text string, now time.Time) (time.Time, bool) {
	if days, named := map[string]int{"now": 0, "today": 0, "yesterday": -1, "tomorrow": 1}[text]; named {
		return now.AddDate(0, 0, days), true
	}
	if seconds, epoch := strings.CutPrefix(text, "@"); epoch {
		n, err := strconv.ParseInt(seconds, 10, 40)
		return time.Unix(n, 0), err == nil
	}
	text, ago := strings.CutSuffix(text, " ago")
	count, unit, _ := strings.Cut(text, " ")
	n, err := strconv.ParseInt(count, 10, 24)
	if ago {
		n = -n
	}
	unit = strings.TrimSuffix(unit, "s")
	if seconds, known := map[string]int64{"second": 1, "minute": 60, "hour": 3600}[unit]; known {
		return time.Unix(now.Unix()+n*seconds, int64(now.Nanosecond())), err == nil
	}
	step, known := map[string][3]int{"day": {0, 0, 1}, "week": {0, 0, 7}, "month": {0, 1, 0}, "year": {1, 0, 0}}[unit]
	return now.AddDate(int(n)*step[0], int(n)*step[1], int(n)*step[2]), known && err == nil
}

// parseStamp reads [[CC]YY]MMDDhhmm[.ss].
func parseStamp(text string, now time.Time) (time.Time, error) {
	digits, seconds, exact := strings.Cut(text, ".")
	if !exact {
		seconds = "00"
	}
	if len(digits) == len("MMDDhhmm") {
		digits = strconv.Itoa(now.Year()) + digits
	}
	layout := "200601021504 05"
	if len(digits) == len("YYMMDDhhmm") {
		layout = layout[2:]
	}
	when, err := time.ParseInLocation(layout, digits+" "+seconds, now.Location())
	if err != nil || !inRange(when) {
		return time.Time{}, fmt.Errorf("invalid date %q; -t takes [[CC]YY]MMDDhhmm[.ss], between 1902 and 2261", text)
	}
	return when, nil
}

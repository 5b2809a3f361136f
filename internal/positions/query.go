package positions

import (
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// Query says which positions are wanted.
type Query struct {
	// Groups is empty for all.
	Groups []string
	// Lost asks for the positions from before a loss.
	Lost bool
	// At is zero for the latest.
	At  time.Time
	Now time.Time
}

// NewQuery checks what a user has typed. A time without a zone is in the zone of now.
func NewQuery(groups []string, lost bool, at string, now time.Time) (Query, error) {
	query := Query{Groups: groups, Lost: lost, Now: now}
	if at == "" {
		return query, nil
	}
	if lost {
		return query, errors.New("--lost has its own time, just before the loss: leave out either it or --at")
	}

	var err error
	if query.At, err = parseTime(at, now); err != nil {
		return query, err
	}
	if query.At.Unix() < 0 {
		return query, fmt.Errorf("--at %q is before 1970", at)
	}
	if query.At.After(now) {
		return query, fmt.Errorf("--at is in the future: it is %s, and now it is %s", Clock(query.At), Clock(now))
	}
	return query, nil
}

// ParseQuery reads the parameters of a request.
func ParseQuery(values url.Values, now time.Time) (Query, error) {
	lost := values.Has("lost")
	if given := values.Get("lost"); given != "" {
		var err error
		if lost, err = strconv.ParseBool(given); err != nil {
			return Query{}, fmt.Errorf("lost is %q, which is neither true nor false", given)
		}
	}
	return NewQuery(values["group"], lost, values.Get("at"), now)
}

// Values returns the parameters that ParseQuery reads.
func (q Query) Values() url.Values {
	values := url.Values{"group": q.Groups}
	if q.Lost {
		values.Set("lost", "true")
	}
	if !q.At.IsZero() {
		values.Set("at", q.At.Format(time.RFC3339Nano))
	}
	return values
}

// Clock shows a time with its zone, in a form that --at takes.
func Clock(t time.Time) string { return t.Format(time.RFC3339) }

func parseTime(given string, now time.Time) (time.Time, error) {
	trimmed := strings.TrimSpace(given)
	if ago, err := model.ParseDuration(strings.TrimSuffix(trimmed, " ago")); err == nil {
		return now.Add(-time.Duration(ago)), nil
	}

	stamp := strings.Replace(trimmed, " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00"} {
		if t, err := time.Parse(layout, stamp); err == nil {
			return t, nil
		}
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, stamp, now.Location()); err == nil {
			return firstOccurrence(t), nil
		}
	}
	const format = `--at %q is not a time: write 2026-03-01T14:30:00Z, "2026-03-01 14:30" in local time, or 90m for so long ago`
	return time.Time{}, fmt.Errorf(format, given)
}

// firstOccurrence is for the hour that comes twice when summer time ends.
func firstOccurrence(t time.Time) time.Time {
	if earlier := t.Add(-time.Hour); earlier.Format(time.DateTime) == t.Format(time.DateTime) {
		return earlier
	}
	return t
}

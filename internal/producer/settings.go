// Package producer knows the Java producer's settings: how applications write
// them, what the client makes of them, and how long they let it keep trying.
package producer

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// The settings that decide whether a record is delivered.
const (
	Acks            = "acks"
	Retries         = "retries"
	RetryBackoff    = "retry.backoff.ms"
	RetryBackoffMax = "retry.backoff.max.ms"
	Linger          = "linger.ms"
	RequestTimeout  = "request.timeout.ms"
	DeliveryTimeout = "delivery.timeout.ms"
	MaxInFlight     = "max.in.flight.requests.per.connection"
	Idempotence     = "enable.idempotence"
	TransactionalID = "transactional.id"
)

// AcksAll is acks=all as a number.
const AcksAll = -1

// definition gives a setting's default and range. Switches and acks are numbers too.
type definition struct {
	name                string
	fallback, low, high int64
}

func definitions(v Version) []definition {
	since := func(release string, now, before int64) int64 {
		if v.atLeast(release) {
			return now
		}
		return before
	}
	all := []definition{
		{Acks, since("3.0", AcksAll, 1), AcksAll, 1},
		{Retries, math.MaxInt32, 0, math.MaxInt32},
		{RetryBackoff, 100, 0, math.MaxInt64},
		{RetryBackoffMax, 1000, 0, math.MaxInt64},
		{Linger, since("4.0", 5, 0), 0, math.MaxInt64},
		{RequestTimeout, 30000, 0, math.MaxInt32},
		{DeliveryTimeout, 120000, 0, math.MaxInt32},
		{MaxInFlight, 5, 1, math.MaxInt32},
		{Idempotence, number(v.idempotentByDefault()), 0, 1},
		{TransactionalID, 0, 0, 1},
	}
	return slices.DeleteFunc(all, func(d definition) bool { return d.name == RetryBackoffMax && !v.atLeast("3.7") })
}

// Value is a setting as somebody wrote it.
type Value struct {
	Text, Origin string
	// Unresolved is set if it holds a placeholder that has no value here.
	Unresolved bool
}

// Setting is a setting as the client will use it.
type Setting struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Origin string `json:"origin"`
	// Note says why the value is not the one that was written.
	Note string `json:"note,omitempty"`

	number          int64
	explicit, known bool
}

func (s *Setting) set(n int64) {
	s.number, s.known, s.Value = n, true, strconv.FormatInt(n, 10)
	switch {
	case s.Name == Acks && n == AcksAll:
		s.Value = "all"
	case s.Name == Idempotence:
		s.Value = strconv.FormatBool(n == 1)
	case s.Name == TransactionalID:
		s.Value = [...]string{"unset", "set"}[n]
	}
}

func (s *Setting) forget() { s.known, s.Value = false, "unknown" }

func (s *Setting) String() string { return fmt.Sprintf("%s=%s (%s)", s.Name, s.Value, s.Origin) }

// A stray backslash can join the next line, and its password, to a value.
var safeToShow = regexp.MustCompile(`^[\w.+-]{0,20}$`)

// parse follows the client's own strictness: `ALL` and `1e3` are refused.
func (d definition) parse(text string) (int64, error) {
	text = strings.TrimSpace(text)
	n, err := strconv.ParseInt(text, 10, 64)
	valid, expected := err == nil && n >= d.low && n <= d.high, fmt.Sprintf("a whole number from %d to %d", d.low, d.high)
	switch d.name {
	case Acks:
		if text == "all" {
			n = AcksAll
		}
		valid, expected = slices.Contains([]string{"all", "-1", "0", "1"}, text), "all (in lower case), -1, 0 or 1"
	case Idempotence:
		n, valid, expected = number(strings.EqualFold(text, "true")), strings.EqualFold(text, "true") || strings.EqualFold(text, "false"), "true or false"
	case TransactionalID:
		n, valid, expected = 1, text != "", "not empty"
	}
	switch {
	case valid:
		return n, nil
	case safeToShow.MatchString(text):
		return 0, fmt.Errorf("must be %s, not %q", expected, text)
	default:
		return 0, fmt.Errorf("must be %s, with no quotes, and no comment or backslash after it", expected)
	}
}

func number(on bool) int64 {
	if on {
		return 1
	}
	return 0
}

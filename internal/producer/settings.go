// Package producer knows the Java producer's settings: how applications write
// them, what the client makes of them, and how long they let it keep trying.
package producer

import (
	"fmt"
	"strconv"

	"example.com/kafka-lookout/internal/maybe"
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

// Every setting is held as a number. These are the values of enable.idempotence,
// and of transactional.id, where it only matters whether there is one.
const (
	off = 0
	on  = 1
)

// What a Setting shows in place of a value that is not known.
const (
	unresolvedValue = "unknown"
	invalidValue    = "invalid"
)

// Value is a setting as somebody wrote it.
type Value struct {
	Text   string
	Origin string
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

	number maybe.Of[int64]
	// explicit is set if somebody wrote it, and not if it is a default.
	explicit bool
}

func (s *Setting) String() string {
	return fmt.Sprintf("%s=%s (%s)", s.Name, s.Value, s.Origin)
}

// is reports whether the setting is known to have this value.
func (s *Setting) is(number int64) bool {
	return maybe.Is(s.number, number)
}

func (s *Setting) set(number int64) {
	s.number = maybe.Known(number)

	switch {
	case s.Name == Acks && number == AcksAll:
		s.Value = "all"
	case s.Name == Idempotence:
		s.Value = strconv.FormatBool(number == on)
	case s.Name == TransactionalID && number == on:
		s.Value = "set"
	case s.Name == TransactionalID:
		s.Value = "unset"
	default:
		s.Value = strconv.FormatInt(number, 10)
	}
}

func (s *Setting) setUnresolved() {
	s.number = maybe.Of[int64]{}
	s.Value = unresolvedValue
}

func (s *Setting) setInvalid() {
	s.number = maybe.Of[int64]{}
	s.Value = invalidValue
}

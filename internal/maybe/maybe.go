// Package maybe is the one way to say that a value is unknown.
package maybe

import "encoding/json"

// Of is a value that may be unknown. The zero Of is unknown, so a fact that
// nobody filled in cannot pass for a healthy 0.
type Of[T any] struct {
	// Value is the zero value unless Known.
	Value T
	Known bool
}

// Known returns a known value.
func Known[T any](value T) Of[T] {
	return Of[T]{Value: value, Known: true}
}

// If returns the value if known is true, and an unknown one otherwise.
func If[T any](known bool, value T) Of[T] {
	if !known {
		return Of[T]{}
	}
	return Known(value)
}

// Or returns the value, or the fallback if it is unknown.
func (o Of[T]) Or(fallback T) T {
	if !o.Known {
		return fallback
	}
	return o.Value
}

// Is reports whether the value is known and equal to wanted.
func Is[T comparable](o Of[T], wanted T) bool {
	return o.Known && o.Value == wanted
}

// Map converts a known value, and leaves an unknown one unknown.
func Map[From, To any](o Of[From], convert func(From) To) Of[To] {
	if !o.Known {
		return Of[To]{}
	}
	return Known(convert(o.Value))
}

// Sum is unknown if either term is, so that a total cannot fall because a part of it could not be read.
func Sum[T ~int | ~int64](a, b Of[T]) Of[T] {
	return If(a.Known && b.Known, a.Value+b.Value)
}

// MarshalJSON writes null for an unknown value.
func (o Of[T]) MarshalJSON() ([]byte, error) {
	if !o.Known {
		return []byte("null"), nil
	}
	return json.Marshal(o.Value)
}

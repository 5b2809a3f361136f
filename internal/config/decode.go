package config

import "strings"

// envconfig calls a field's Decode method with the variable's text, even if that is empty.
// Compose files and Helm charts leave unused variables empty, so Decode then keeps the value
// that is already there: the default, or what the clusters share. Set is strict, and serves flags too.

// decode passes a variable's text to set, without the space around it, unless it is blank.
func decode(text string, set func(string) error) error {
	text = strings.TrimSpace(text)
	if text == "" {
		return nil
	}
	return set(text)
}

// trimLineEnd drops the carriage return that a CRLF file leaves on each variable.
func trimLineEnd(text string) string {
	return strings.TrimRight(text, "\r\n")
}

// Decode implements envconfig.Decoder. It keeps spaces, which may be part of a password.
func (p *Password) Decode(text string) error {
	text = trimLineEnd(text)
	if text != "" {
		*p = Password(text)
	}
	return nil
}

// Decode implements envconfig.Decoder.
func (b *Brokers) Decode(text string) error { return decode(text, b.Set) }

// Decode implements envconfig.Decoder.
func (v *ClientVersion) Decode(text string) error { return decode(text, v.Set) }

// Decode implements envconfig.Decoder.
func (n *ClusterNames) Decode(text string) error { return decode(text, n.Set) }

// Decode implements envconfig.Decoder.
func (e *Extensions) Decode(text string) error { return decode(text, e.Set) }

// Decode implements envconfig.Decoder.
func (i *Interval) Decode(text string) error { return decode(text, i.Set) }

// Decode implements envconfig.Decoder.
func (l *Labels) Decode(text string) error { return decode(text, l.Set) }

// Decode implements envconfig.Decoder.
func (l *Link) Decode(text string) error { return decode(text, l.Set) }

// Decode implements envconfig.Decoder.
func (l *List) Decode(text string) error { return decode(text, l.Set) }

// Decode implements envconfig.Decoder.
func (a *ListenAddress) Decode(text string) error { return decode(text, a.Set) }

// Decode implements envconfig.Decoder.
func (f *LogFormat) Decode(text string) error { return decode(text, f.Set) }

// Decode implements envconfig.Decoder.
func (l *LogLevel) Decode(text string) error { return decode(text, l.Set) }

// Decode implements envconfig.Decoder.
func (s *OptionalSwitch) Decode(text string) error { return decode(text, s.Set) }

// Decode implements envconfig.Decoder.
func (p *Pattern) Decode(text string) error { return decode(text, p.Set) }

// Decode implements envconfig.Decoder.
func (s *Switch) Decode(text string) error { return decode(text, s.Set) }

// Decode implements envconfig.Decoder.
func (t *Text) Decode(text string) error { return decode(text, t.Set) }

// Decode implements envconfig.Decoder.
func (u *URLs) Decode(text string) error { return decode(text, u.Set) }

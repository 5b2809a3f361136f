package main

// verdict is the exit code of a command that judges something, as monitoring plug-ins use them.
type verdict int

const (
	healthy verdict = iota
	warning
	critical
	unknown
)

// givesVerdict is the annotation of such a command.
const givesVerdict = "verdict"

func (v verdict) Error() string { return [...]string{"healthy", "warning", "critical", "unknown"}[v] }

//nolint:unparam // The interface asks for an error.
func (v verdict) MarshalText() ([]byte, error) { return []byte(v.Error()), nil }

// judge ranks certain harm above doubt, and doubt above warnings.
func judge(anyCritical, anyDoubt, anyWarning bool) verdict {
	switch {
	case anyCritical:
		return critical
	case anyDoubt:
		return unknown
	case anyWarning:
		return warning
	default:
		return healthy
	}
}

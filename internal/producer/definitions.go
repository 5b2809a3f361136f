package producer

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// definition gives a setting's default, and the range of a numeric one.
type definition struct {
	name         string
	defaultValue int64
	lowest       int64
	highest      int64
}

// definitions lists the settings that a release has, in the order in which they are shown.
func definitions(version Version) []definition {
	acks := definition{name: Acks, defaultValue: 1}
	if version.atLeast("3.0") {
		acks.defaultValue = AcksAll
	}

	linger := definition{name: Linger, defaultValue: 0, highest: math.MaxInt64}
	if version.atLeast("4.0") {
		linger.defaultValue = 5
	}

	idempotence := definition{name: Idempotence, defaultValue: off}
	if version.idempotentByDefault() {
		idempotence.defaultValue = on
	}

	all := []definition{
		acks,
		{name: Retries, defaultValue: math.MaxInt32, highest: math.MaxInt32},
		{name: RetryBackoff, defaultValue: 100, highest: math.MaxInt64},
		{name: RetryBackoffMax, defaultValue: 1000, highest: math.MaxInt64},
		linger,
		{name: RequestTimeout, defaultValue: 30000, highest: math.MaxInt32},
		{name: DeliveryTimeout, defaultValue: 120000, highest: math.MaxInt32},
		{name: MaxInFlight, defaultValue: 5, lowest: 1, highest: math.MaxInt32},
		idempotence,
		{name: TransactionalID, defaultValue: off},
	}
	if version.hasExponentialBackoff() {
		return all
	}
	return slices.DeleteFunc(all, func(d definition) bool { return d.name == RetryBackoffMax })
}

// parse is as strict as the client: `ALL` and `1e3` are refused.
func (d definition) parse(text string) (int64, error) {
	text = strings.TrimSpace(text)

	switch d.name {
	case Acks:
		return parseAcks(text)
	case Idempotence:
		return parseSwitch(text)
	case TransactionalID:
		if text == "" {
			return 0, mustBe("not empty", text)
		}
		return on, nil
	default:
		return d.parseNumber(text)
	}
}

func (d definition) parseNumber(text string) (int64, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil || number < d.lowest || number > d.highest {
		return 0, mustBe(fmt.Sprintf("a whole number from %d to %d", d.lowest, d.highest), text)
	}
	return number, nil
}

func parseAcks(text string) (int64, error) {
	switch text {
	case "all", "-1":
		return AcksAll, nil
	case "0":
		return 0, nil
	case "1":
		return 1, nil
	default:
		return 0, mustBe("all (in lower case), -1, 0 or 1", text)
	}
}

func parseSwitch(text string) (int64, error) {
	switch {
	case strings.EqualFold(text, "true"):
		return on, nil
	case strings.EqualFold(text, "false"):
		return off, nil
	default:
		return 0, mustBe("true or false", text)
	}
}

// A stray backslash can join the next line, and its password, to a value.
var safeToShow = regexp.MustCompile(`^[\w.+-]{0,20}$`)

// mustBe is the error for an invalid value. It quotes the value only if that is short and plain.
func mustBe(expected, text string) error {
	if safeToShow.MatchString(text) {
		return fmt.Errorf("must be %s, not %q", expected, text)
	}
	return fmt.Errorf("must be %s, with no quotes, and no comment or backslash after it", expected)
}

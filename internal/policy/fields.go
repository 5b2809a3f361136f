package policy

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/common/model"
	"go.yaml.in/yaml/v3"

	"example.com/kafka-lookout/internal/text"
)

// fields is a set of the fields of Terms.
type fields uint8

const (
	ownerField fields = 1 << iota
	maxLagField
	maxSilenceField
	pageField
	ignoreField
	expendableField
)

const longestOwner = 128

// fieldNamed has the file's key for each field.
var fieldNamed = map[string]fields{
	"owner":       ownerField,
	"max_lag":     maxLagField,
	"max_silence": maxSilenceField,
	"page":        pageField,
	"ignore":      ignoreField,
	"expendable":  expendableField,
}

// take copies some fields.
func (t *Terms) take(wanted fields, from Terms) {
	if wanted&ownerField != 0 {
		t.Owner = from.Owner
	}
	if wanted&maxLagField != 0 {
		t.MaxLag = from.MaxLag
	}
	if wanted&maxSilenceField != 0 {
		t.MaxSilence = from.MaxSilence
	}
	if wanted&pageField != 0 {
		t.Page = from.Page
	}
	if wanted&ignoreField != 0 {
		t.Ignore = from.Ignore
	}
	if wanted&expendableField != 0 {
		t.Expendable = from.Expendable
	}
}

// set parses one field.
func (t *Terms) set(field fields, value string) (err error) {
	switch field {
	case ownerField:
		t.Owner, err = parseOwner(value)
	case maxLagField:
		t.MaxLag, err = parseDuration(value)
	case maxSilenceField:
		t.MaxSilence, err = parseSilence(value)
	case pageField:
		t.Page, err = parseSwitch(value)
	case ignoreField:
		t.Ignore, err = parseSwitch(value)
	case expendableField:
		t.Expendable, err = parseSwitch(value)
	}
	return err
}

// parseOwner takes an empty text for none, which a later entry then cannot give.
func parseOwner(value string) (string, error) {
	owner := strings.TrimSpace(value)
	if len(owner) > longestOwner || text.Label(owner) != owner || text.Printable(owner) != owner {
		return "", fmt.Errorf("it must be a printable name of at most %d bytes", longestOwner)
	}
	return owner, nil
}

func parseDuration(value string) (time.Duration, error) {
	duration, err := model.ParseDuration(strings.ToLower(strings.TrimSpace(value)))
	if err != nil || time.Duration(duration) < time.Second {
		return 0, fmt.Errorf("%.40q is not a duration of at least 1s with its unit, such as 90s, 1h30m or 2d", value)
	}
	return time.Duration(duration), nil
}

// parseSilence lets an entry exempt a topic from the default.
func parseSilence(value string) (time.Duration, error) {
	if strings.EqualFold(value, "never") {
		return 0, nil
	}
	silence, err := parseDuration(value)
	if err != nil {
		return 0, fmt.Errorf("%w; or else write never", err)
	}
	return silence, nil
}

// parseSwitch takes what YAML does, such as yes and off, in quotes or not.
func parseSwitch(value string) (bool, error) {
	var on bool
	unquoted := yaml.Node{Kind: yaml.ScalarNode, Value: strings.ToLower(strings.TrimSpace(value))}
	if err := unquoted.Decode(&on); err != nil || unquoted.ShortTag() == nullTag {
		return false, errors.New("it must be true or false")
	}
	return on, nil
}

// String writes the terms as an entry would.
func (t Terms) String() string {
	var set []string
	add := func(isSet bool, field string) {
		if isSet {
			set = append(set, field)
		}
	}
	add(t.Owner != "", "owner: "+t.Owner)
	add(t.MaxLag > 0, "max_lag: "+model.Duration(t.MaxLag).String())
	add(t.MaxSilence > 0, "max_silence: "+model.Duration(t.MaxSilence).String())
	add(t.Page, "page: true")
	add(t.Ignore, "ignore: true")
	add(t.Expendable, "expendable: true")
	return "{" + strings.Join(set, ", ") + "}"
}

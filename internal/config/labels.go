package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
)

// The alert rules set these labels themselves.
var reservedLabels = []string{"alertname", "severity", "class", "topic", "broker", "rack", "consumergroup", "source"}

// Labels is a set of Prometheus labels.
type Labels map[string]string

// Set parses name:value or name=value pairs.
func (l *Labels) Set(text string) error {
	labels := Labels{}
	for pair := range strings.SplitSeq(text, ",") {
		pair = strings.TrimSpace(pair)
		if pair == "" {
			continue
		}

		name, value := splitLabel(pair)
		if !isValidLabel(name, value) {
			return fmt.Errorf("%q is not name:value, such as cluster:prod", pair)
		}
		if strings.HasPrefix(name, model.ReservedLabelPrefix) || slices.Contains(reservedLabels, name) {
			return fmt.Errorf("the rules set %q themselves: choose another name", name)
		}
		labels[name] = value
	}
	*l = labels
	return nil
}

// splitLabel cuts at the first separator, so a value may hold more of them, as a URL does.
func splitLabel(pair string) (name, value string) {
	separator := strings.IndexAny(pair, ":=")
	if separator < 0 {
		return pair, ""
	}
	return strings.TrimSpace(pair[:separator]), strings.Trim(pair[separator+1:], ` "`)
}

func isValidLabel(name, value string) bool {
	return model.LegacyValidation.IsValidLabelName(name) && value != "" && model.LabelValue(value).IsValid()
}

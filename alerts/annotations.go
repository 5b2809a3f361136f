package alerts

import (
	"context"
	"sync"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/template"
)

// lazyTexts expands an alert's annotations when they are first read, and keeps them.
// An outage can raise an alert for every group, and while those are pending few are ever shown.
type lazyTexts struct {
	from result

	once sync.Once
	// expanded has the text of each annotation that is a template, in the rule's order.
	expanded []string
}

// expand does its work on the first call only.
func (l *lazyTexts) expand(ctx context.Context, query template.QueryFunc) {
	l.once.Do(func() {
		for _, annotation := range l.from.rule.annotations {
			if annotation.isTemplate() {
				l.expanded = append(l.expanded, annotation.expand(ctx, l.from, query))
			}
		}
	})
}

func (l *lazyTexts) byName() map[string]string {
	// Annotations that query were expanded during the evaluation, so no query function is needed here.
	l.expand(context.Background(), nil)

	annotations := l.from.rule.annotations
	texts := make(map[string]string, len(annotations))
	expanded := l.expanded
	for _, annotation := range annotations {
		if !annotation.isTemplate() {
			texts[annotation.name] = annotation.source
			continue
		}
		texts[annotation.name] = expanded[0]
		expanded = expanded[1:]
	}
	return texts
}

// validFor reports whether a later result would expand to the same texts.
func (l *lazyTexts) validFor(later result) bool {
	if later.rule.annotationsQuery || later.rule.annotationsReadClock {
		return false
	}
	return l.from.rule == later.rule && l.from.value == later.value && labels.Equal(l.from.series, later.series)
}

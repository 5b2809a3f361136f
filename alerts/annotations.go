package alerts

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/template"
)

// lazyTexts expands an alert's annotations when they are first read, and keeps them.
// An outage can raise an alert for every group, and while those are pending few are ever shown.
type lazyTexts struct {
	from result
	// saved, if not nil, are the texts as an earlier process expanded them.
	saved map[string]string

	once sync.Once
	read atomic.Bool
	// expanded has the text of each annotation that is a template, in the rule's order.
	expanded []string
}

// expand does its work on the first call only.
func (l *lazyTexts) expand(ctx context.Context, query template.QueryFunc) {
	l.once.Do(func() {
		l.read.Store(true)
		for _, annotation := range l.from.rule.annotations {
			if annotation.isTemplate() {
				l.expanded = append(l.expanded, annotation.expand(ctx, l.from, query))
			}
		}
	})
}

func (l *lazyTexts) byName() map[string]string {
	if l.saved != nil {
		return maps.Clone(l.saved)
	}
	l.expand(context.Background(), l.from.origin.lookups.Load().query)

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
	if later.rule.annotationsReadClock || l.saved != nil {
		return false
	}
	if later.rule.annotationsQuery && l.read.Load() {
		return false
	}
	return l.from.rule == later.rule && l.from.value == later.value && labels.Equal(l.from.series, later.series)
}

// describe gives an alert the texts of a result, unless those that it has will do.
func (a *Alert) describe(from result) {
	if a.texts != nil && a.texts.validFor(from) {
		return
	}

	if a.texts != nil && a.texts.read.Load() {
		a.lastRead = a.texts
	}
	if !from.rule.annotationsQuery {
		a.lastRead = nil
	}
	a.texts = &lazyTexts{from: from}
	a.restoredTexts = nil
}

// keepLastRead is for an alert whose condition has lapsed: a query would no longer find what it was about.
func (a *Alert) keepLastRead() {
	if a.lastRead != nil && !a.texts.read.Load() {
		a.texts = a.lastRead
	}
}

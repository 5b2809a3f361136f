package collector

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/prometheus/common/expfmt"
)

// ContentType is the format that WriteText and WriteGzip produce.
const ContentType = "text/plain; version=0.0.4; charset=utf-8"

const flushSize = 64 << 10

var labelEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// WriteText streams every metric in Prometheus's text format.
func (v *View) WriteText(w io.Writer) error {
	if err := v.writeInventory(w); err != nil {
		return err
	}
	return v.writeLive(w)
}

// writeInventory writes what stays the same for as long as the inventory does.
func (v *View) writeInventory(w io.Writer) error {
	return v.writeCatalog(w, isInventory)
}

// writeLive writes the rest.
func (v *View) writeLive(w io.Writer) error {
	if err := v.writeCatalog(w, isLive); err != nil {
		return err
	}
	// A registry that fails in part still returns the rest.
	families, _ := v.gathered()
	for _, family := range families {
		if _, err := expfmt.MetricFamilyToText(w, family); err != nil {
			return err
		}
	}
	return nil
}

func (v *View) writeCatalog(w io.Writer, include func(Metric) bool) error {
	out := textWriter{w: w}
	for _, metric := range Catalog() {
		if include(metric) {
			out.start(metric)
			v.collect(metric, out.writeSeries)
		}
	}
	out.flush()
	return out.err
}

// textWriter stands in for expfmt, which escapes every label of every line.
// Neighbouring series differ only in their last label, so the rest is kept.
type textWriter struct {
	w      io.Writer
	err    error
	buffer []byte
	metric Metric
	// prefix is the line up to the last label's value. It is empty before a metric's first series.
	prefix []byte
	// prefixValues are the labels in it.
	prefixValues []string
}

func (t *textWriter) start(metric Metric) {
	t.metric = metric
	t.prefix = t.prefix[:0]
}

func (t *textWriter) writeSeries(labelValues []string, value float64) {
	last := len(labelValues) - 1
	leading := labelValues[:max(last, 0)]
	if len(t.prefix) == 0 {
		t.buffer = fmt.Appendf(t.buffer, "# HELP %s %s\n", t.metric.Name, t.metric.Help)
		t.buffer = fmt.Appendf(t.buffer, "# TYPE %s %s\n", t.metric.Name, t.metric.Type())
		t.setPrefix(leading)
	} else if !slices.Equal(leading, t.prefixValues) {
		t.setPrefix(leading)
	}

	buffer := append(t.buffer, t.prefix...)
	if last >= 0 {
		buffer = appendEscaped(buffer, labelValues[last])
		buffer = append(buffer, `"}`...)
	}
	buffer = append(buffer, ' ')
	buffer = appendValue(buffer, value)
	t.buffer = append(buffer, '\n')

	if len(t.buffer) >= flushSize {
		t.flush()
	}
}

func (t *textWriter) setPrefix(leading []string) {
	t.prefixValues = append(t.prefixValues[:0], leading...)
	t.prefix = append(t.prefix[:0], t.metric.Name...)
	separator := "{"
	for i, name := range t.metric.Labels {
		t.prefix = append(t.prefix, separator...)
		t.prefix = append(t.prefix, name...)
		t.prefix = append(t.prefix, `="`...)
		if i < len(leading) {
			t.prefix = appendEscaped(t.prefix, leading[i])
		}
		separator = `",`
	}
}

func (t *textWriter) flush() {
	if t.err == nil {
		_, t.err = t.w.Write(t.buffer)
	}
	t.buffer = t.buffer[:0]
}

func appendEscaped(buffer []byte, labelValue string) []byte {
	return append(buffer, labelEscaper.Replace(labelValue)...)
}

// appendValue takes the quicker way for whole numbers, which nearly all values are.
func appendValue(buffer []byte, value float64) []byte {
	if whole := int64(value); float64(whole) == value {
		return strconv.AppendInt(buffer, whole, 10)
	}
	return strconv.AppendFloat(buffer, value, 'f', -1, 64)
}

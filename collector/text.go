package collector

import (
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
	for _, section := range []Traits{placement, 0} {
		if err := v.writeCatalog(w, section); err != nil {
			return err
		}
	}
	return v.writeLive(w)
}

// writeLive writes what can change without the cluster's state changing.
func (v *View) writeLive(w io.Writer) error {
	if err := v.writeCatalog(w, live); err != nil {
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

// writeCatalog writes one section of the page: the placement metrics, the live ones, or (0) the rest.
func (v *View) writeCatalog(w io.Writer, section Traits) error {
	out := textWriter{w: w}
	for _, metric := range Catalog() {
		if metric.Traits&(placement|live) == section {
			out.metric, out.prefix = metric, out.prefix[:0]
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
	// prefix is the line up to the last label's value; prefixValues are the labels in it.
	prefix       []byte
	prefixValues []string
}

func (t *textWriter) writeSeries(labelValues []string, value float64) {
	last := len(labelValues) - 1
	leading := labelValues[:max(last, 0)]
	if len(t.prefix) == 0 {
		t.buffer = append(t.buffer, "# HELP "+t.metric.Name+" "+t.metric.Help+"\n# TYPE "+t.metric.Name+" "+t.metric.Type()+"\n"...)
		t.setPrefix(leading)
	} else if !slices.Equal(leading, t.prefixValues) {
		t.setPrefix(leading)
	}

	line := append(t.buffer, t.prefix...)
	if last >= 0 {
		line = append(append(line, labelEscaper.Replace(labelValues[last])...), `"}`...)
	}
	line = append(line, ' ')
	if whole := int64(value); float64(whole) == value {
		line = strconv.AppendInt(line, whole, 10)
	} else {
		line = strconv.AppendFloat(line, value, 'f', -1, 64)
	}
	if t.buffer = append(line, '\n'); len(t.buffer) >= flushSize {
		t.flush()
	}
}

func (t *textWriter) setPrefix(leading []string) {
	t.prefixValues = append(t.prefixValues[:0], leading...)
	t.prefix = append(t.prefix[:0], t.metric.Name...)
	separator := "{"
	for i, name := range t.metric.Labels {
		t.prefix = append(append(append(t.prefix, separator...), name...), `="`...)
		if i < len(leading) {
			t.prefix = append(t.prefix, labelEscaper.Replace(leading[i])...)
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

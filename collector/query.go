package collector

import (
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Sample is one series with its value. Its slices are valid only during the call that it is passed to.
type Sample struct {
	Name                    string
	LabelNames, LabelValues []string
	Value                   float64
}

// Select visits the series, as a scrape would show them, of every metric whose name is wanted.
func (v *View) Select(wanted func(name string) bool, visit func(Sample)) {
	for _, metric := range Catalog() {
		if wanted(metric.Name) {
			v.collect(metric, func(labelValues []string, value float64) {
				visit(Sample{metric.Name, metric.Labels, labelValues, value})
			})
		}
	}
	families, _ := v.gathered()
	for _, family := range families {
		name := family.GetName()
		if !wanted(name) && !wanted(name+"_bucket") && !wanted(name+"_sum") && !wanted(name+"_count") {
			continue
		}
		samples, _ := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
		for _, extracted := range samples {
			sample := Sample{Name: string(extracted.Metric[model.MetricNameLabel]), Value: float64(extracted.Value)}
			delete(extracted.Metric, model.MetricNameLabel)
			for name, value := range extracted.Metric {
				sample.LabelNames, sample.LabelValues = append(sample.LabelNames, string(name)), append(sample.LabelValues, string(value))
			}
			if wanted(sample.Name) {
				visit(sample)
			}
		}
	}
}

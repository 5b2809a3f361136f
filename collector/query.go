package collector

import (
	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
)

// Sample is one series with its value. Its slices are valid only during the call that it is passed to.
type Sample struct {
	Name        string
	LabelNames  []string
	LabelValues []string
	Value       float64
}

// Select visits the series, as a scrape would show them, of every metric whose name is wanted.
func (v *View) Select(wanted func(name string) bool, visit func(Sample)) {
	catalog := Catalog()
	for i := range catalog {
		if metric := &catalog[i]; wanted(metric.Name) {
			v.collect(*metric, func(labelValues []string, value float64) {
				visit(Sample{Name: metric.Name, LabelNames: metric.Labels, LabelValues: labelValues, Value: value})
			})
		}
	}

	// A registry that fails in part still returns the rest.
	families, _ := v.gathered()
	for _, family := range families {
		name := family.GetName()
		if wanted(name) || wanted(name+"_bucket") || wanted(name+"_sum") || wanted(name+"_count") {
			selectFromFamily(family, wanted, visit)
		}
	}
}

func selectFromFamily(family *dto.MetricFamily, wanted func(name string) bool, visit func(Sample)) {
	samples, _ := expfmt.ExtractSamples(&expfmt.DecodeOptions{}, family)
	for _, extracted := range samples {
		sample := Sample{Name: string(extracted.Metric[model.MetricNameLabel]), Value: float64(extracted.Value)}
		if !wanted(sample.Name) {
			continue
		}
		delete(extracted.Metric, model.MetricNameLabel)
		for name, value := range extracted.Metric {
			sample.LabelNames = append(sample.LabelNames, string(name))
			sample.LabelValues = append(sample.LabelValues, string(value))
		}
		visit(sample)
	}
}

//go:build e2e

package test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/simulator"
	"example.com/kafka-lookout/test/harness"
)

// resource is an object of the Prometheus Operator, with the fields of its spec that the chart may use.
type resource[Spec any] struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta
	Spec     Spec
}

type serviceMonitorSpec struct {
	JobLabel  string
	Selector  metav1.LabelSelector
	Endpoints []struct {
		Port, Interval, Scheme string
		Params                 map[string][]string
		Relabelings            []struct{ Action, TargetLabel, Replacement string }
	}
}

// helmProgram prefers an installed helm. Otherwise scripts/install-test-tools has put one in the cache.
func helmProgram(t *testing.T) string {
	if path, err := exec.LookPath("helm"); err == nil {
		return path
	}
	cache, err := os.UserCacheDir()
	require.NoError(t, err)
	return filepath.Join(cache, "kafka-lookout/helm/bin/helm")
}

func helm(t *testing.T, values string) harness.Result {
	return harness.Run(t, exec.Command(helmProgram(t), "template", "watch", harness.Path("deploy/helm/kafka-lookout"), "--values", harness.WriteFile(t, "values.yaml", values)))
}

// decode is strict, as `helm lint` passes a misspelt field.
func decode[T any](t *testing.T, rendered harness.Result, kind string) (object T) {
	require.Zero(t, rendered.Code, rendered.Stderr)
	for document := range strings.SplitSeq(rendered.Stdout, "\n---\n") {
		if strings.Contains(document, "\nkind: "+kind+"\n") {
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object))
			return object
		}
	}
	require.Fail(t, "there is no "+kind)
	return object
}

func TestRealHelmChart(t *testing.T) {
	assert.Contains(t, helm(t, "{}").Stderr, "Set brokers")
	assert.Contains(t, helm(t, "{brokers: 'a:1', env: {LOOKOUT_ALERTMANAGER_URLS: x}, prometheusRule: {enabled: true}}").Stderr, "Choose one sender")
	single := decode[resource[serviceMonitorSpec]](t, helm(t, "{brokers: 'a:1', serviceMonitor: {enabled: true, endpoint: {scheme: https}}}"), "ServiceMonitor")
	assert.Equal(t, "https", single.Spec.Endpoints[0].Scheme)
	assert.Equal(t, "main", single.Spec.Endpoints[0].Relabelings[0].Replacement)

	rendered := helm(t, `{replicas: 2, clusters: {prod: "a:1,b:1", eu-dr: "c:1"}, env: {LOOKOUT_EXTERNAL_URL: "https://example.com/", LOOKOUT_PROBE_ENABLED: true},
  secretEnv: {LOOKOUT_PROD_SASL_PASSWORD: {name: user, key: password}}, secretMounts: [certificates],
  serviceMonitor: {enabled: true, labels: {release: x}}, prometheusRule: {enabled: true}, dashboards: {enabled: true}}`)
	pod := decode[appsv1.Deployment](t, rendered, "Deployment").Spec.Template
	container := pod.Spec.Containers[0]
	assert.True(t, *pod.Spec.SecurityContext.RunAsNonRoot && *container.SecurityContext.ReadOnlyRootFilesystem)
	var env []string
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	harness.MustRun(t, harness.Command(env, "rules")) // It refuses a variable that it does not know.
	assert.Equal(t, "user", container.Env[len(container.Env)-1].ValueFrom.SecretKeyRef.Name)

	service, monitor := decode[corev1.Service](t, rendered, "Service"), decode[resource[serviceMonitorSpec]](t, rendered, "ServiceMonitor").Spec
	assert.Equal(t, pod.Labels, service.Spec.Selector)
	assert.Equal(t, alerts.Job, service.Labels[monitor.JobLabel])
	assert.Equal(t, []string{"eu-dr"}, monitor.Endpoints[0].Params["cluster"])

	rules := decode[resource[json.RawMessage]](t, rendered, "PrometheusRule").Spec
	want, err := yaml.YAMLToJSON([]byte(harness.MustRun(t, harness.Command(env, "rules"))))
	require.NoError(t, err)
	assert.JSONEq(t, string(want), string(rules))
	assert.Equal(t, harness.ReadFile(t, harness.Path("dashboards/risk.json")), decode[corev1.ConfigMap](t, rendered, "ConfigMap").Data["kafka-lookout-risk.json"])
}

func TestRealTwoReplicasGiveOneIncident(t *testing.T) {
	sim := harness.Simulate(t, simulator.Options{Brokers: 3})
	sim.CreateTopic("fragile", [][]int32{{3}}, nil)
	alertmanager := harness.StartAlertmanager(t, 60)
	both := &harness.Daemon{Address: hastyDaemon(t, sim.Bootstrap()).Address + ", " + hastyDaemon(t, sim.Bootstrap()).Address}
	harness.StartPrometheus(t, both, alertmanager, 60).Await(t, "count(kafka_topic_offline_partitions) == 2")
	sim.Kill(3)
	harness.Until(t, "one notification has the alerts of both", func() bool {
		return slices.ContainsFunc(alertmanager.Notifications("pager"), func(n harness.Notification) bool {
			return len(n.Alerts) >= 2 && n.Alerts[0].Labels["class"] == "outage" && n.Alerts[0].Labels["instance"] != n.Alerts[len(n.Alerts)-1].Labels["instance"]
		})
	})
	assert.Len(t, alertmanager.Incidents("outage"), 1)
}

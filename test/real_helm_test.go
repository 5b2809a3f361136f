//go:build e2e

package test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/test/harness"
)

// serviceMonitor is the Prometheus Operator's object, with the fields that the chart may use.
type serviceMonitor struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta
	Spec     struct {
		JobLabel  string
		Selector  metav1.LabelSelector
		Endpoints []struct {
			Port        string
			Interval    string
			Scheme      string
			Params      map[string][]string
			Relabelings []struct{ Action, TargetLabel, Replacement string }
		}
	}
}

type prometheusRule struct {
	metav1.TypeMeta
	Metadata metav1.ObjectMeta
	Spec     json.RawMessage
}

const everyChartFeature = `
replicas: 2
clusters: {prod: "a:1,b:1", eu-dr: "c:1"}
env: {LOOKOUT_EXTERNAL_URL: "https://example.com/", LOOKOUT_PROBE_ENABLED: true}
secretEnv: {LOOKOUT_PROD_SASL_PASSWORD: {name: user, key: password}}
secretMounts: [certificates]
serviceMonitor: {enabled: true, labels: {release: x}}
prometheusRule: {enabled: true}
dashboards: {enabled: true}
`

func TestRealHelmChart(t *testing.T) {
	t.Run("mistakes are refused", chartRefusesMistakes)
	t.Run("one cluster", chartForOneCluster)
	t.Run("every feature", chartWithEveryFeature)
}

func chartRefusesMistakes(t *testing.T) {
	assert.Contains(t, renderChart(t, "{}").Stderr, "Set brokers")

	const twoSenders = "{brokers: 'a:1', env: {LOOKOUT_ALERTMANAGER_URLS: x}, prometheusRule: {enabled: true}}"
	assert.Contains(t, renderChart(t, twoSenders).Stderr, "Choose one sender")
}

func chartForOneCluster(t *testing.T) {
	rendered := renderChart(t, "{brokers: 'a:1', serviceMonitor: {enabled: true, endpoint: {scheme: https}}}")

	endpoint := decodeManifest[serviceMonitor](t, rendered, "ServiceMonitor").Spec.Endpoints[0]
	assert.Equal(t, "https", endpoint.Scheme)
	assert.Equal(t, "main", endpoint.Relabelings[0].Replacement)
}

func chartWithEveryFeature(t *testing.T) {
	rendered := renderChart(t, everyChartFeature)

	pod := decodeManifest[appsv1.Deployment](t, rendered, "Deployment").Spec.Template
	container := pod.Spec.Containers[0]
	assert.True(t, *pod.Spec.SecurityContext.RunAsNonRoot)
	assert.True(t, *container.SecurityContext.ReadOnlyRootFilesystem)
	assert.Equal(t, "user", container.Env[len(container.Env)-1].ValueFrom.SecretKeyRef.Name)

	service := decodeManifest[corev1.Service](t, rendered, "Service")
	monitor := decodeManifest[serviceMonitor](t, rendered, "ServiceMonitor").Spec
	assert.Equal(t, pod.Labels, service.Spec.Selector)
	assert.Equal(t, alerts.Job, service.Labels[monitor.JobLabel])
	assert.Equal(t, []string{"eu-dr"}, monitor.Endpoints[0].Params["cluster"])

	// The program refuses a variable that it does not know, so this checks the container's environment too.
	var env []string
	for _, variable := range container.Env {
		env = append(env, variable.Name+"="+variable.Value)
	}
	printedRules := harness.MustRun(t, harness.Command(env, "rules"))
	wantRules, err := yaml.YAMLToJSON([]byte(printedRules))
	require.NoError(t, err)
	rules := decodeManifest[prometheusRule](t, rendered, "PrometheusRule").Spec
	assert.JSONEq(t, string(wantRules), string(rules))

	dashboards := decodeManifest[corev1.ConfigMap](t, rendered, "ConfigMap").Data
	assert.Equal(t, harness.ReadFile(t, harness.Path("dashboards/risk.json")), dashboards["kafka-lookout-risk.json"])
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

func renderChart(t *testing.T, values string) harness.Result {
	chart := harness.Path("deploy/helm/kafka-lookout")
	valuesFile := harness.WriteFile(t, "values.yaml", values)
	return harness.Run(t, exec.Command(helmProgram(t), "template", "watch", chart, "--values", valuesFile))
}

// decodeManifest returns the first object of a kind. It is strict, because `helm lint` passes a misspelt field.
func decodeManifest[T any](t *testing.T, rendered harness.Result, kind string) T {
	require.Zero(t, rendered.Code, rendered.Stderr)

	var object T
	for document := range strings.SplitSeq(rendered.Stdout, "\n---\n") {
		if strings.Contains(document, "\nkind: "+kind+"\n") {
			require.NoError(t, yaml.UnmarshalStrict([]byte(document), &object))
			return object
		}
	}
	require.Fail(t, "there is no "+kind)
	return object
}

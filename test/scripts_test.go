package test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kmsg"

	"example.com/kafka-lookout/test/harness"
)

// TestScripts runs the files in testdata/scripts. docs/testing.md lists the commands that they may use.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:                "testdata/scripts",
		UpdateScripts:      *update,
		RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			env.Values[scriptKey{}] = &script{t: env.T().(testing.TB)}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits":        scriptCommand((*script).exits),
			"cluster":      scriptCommand((*script).startCluster),
			"topic":        scriptCommand((*script).createTopic),
			"configure":    scriptCommand((*script).configure),
			"crash":        scriptCommand((*script).crash),
			"deny-configs": scriptCommand((*script).denyConfigs),
		},
	})
}

// script is the state of one running file.
type script struct {
	t   testing.TB
	sim *harness.Simulated
}

type scriptKey struct{}

func scriptCommand(
	run func(*script, *testscript.TestScript, []string),
) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("this command cannot be negated")
		}
		run(ts.Value(scriptKey{}).(*script), ts, args)
	}
}

// exits runs the program. It stands in for exec, which cannot tell one failing exit code from another.
func (s *script) exits(ts *testscript.TestScript, args []string) {
	if len(args) < 2 || args[1] != "kafka-lookout" {
		ts.Fatalf("usage: exits CODE kafka-lookout ARG...")
	}
	// By default, the links to runbooks name the machine.
	env := []string{harness.Haste(checkHaste), "LOOKOUT_EXTERNAL_URL=http://lookout:9308"}
	for _, name := range []string{"LOOKOUT_BROKERS", "LOOKOUT_POLICY_FILE"} {
		env = append(env, name+"="+ts.Getenv(name))
	}
	cmd := harness.Command(env, args[2:]...)
	cmd.Dir = ts.Getenv("WORK")
	result := harness.Run(s.t, cmd)

	var brokers []string
	if s.sim != nil {
		brokers = s.sim.Addresses()
	}
	mask := func(output string) string {
		return maskText(strings.ReplaceAll(output, cmd.Dir, "/work"), brokers)
	}
	fmt.Fprint(ts.Stdout(), mask(result.Stdout))
	fmt.Fprint(ts.Stderr(), mask(result.Stderr))

	if strconv.Itoa(result.Code) != args[0] {
		ts.Fatalf("the exit code is %d, not %s", result.Code, args[0])
	}
}

func (s *script) startCluster(ts *testscript.TestScript, args []string) {
	switch strings.Join(args, " ") {
	case "healthy":
		s.sim = healthyCluster(s.t)
	case "troubled":
		s.sim = troubledCluster(s.t)
	default:
		ts.Fatalf("usage: cluster healthy|troubled")
	}
	ts.Setenv("KAFKA", s.sim.Addresses()[0])
}

// createTopic takes a name, and then each partition's replicas, such as 1,2.
func (s *script) createTopic(_ *testscript.TestScript, args []string) {
	var assignment [][]int32
	for _, partition := range args[1:] {
		var replicas []int32
		for id := range strings.SplitSeq(partition, ",") {
			replicas = append(replicas, s.brokerID(id))
		}
		assignment = append(assignment, replicas)
	}
	s.sim.CreateTopic(args[0], assignment, nil)
}

func (s *script) configure(ts *testscript.TestScript, args []string) {
	if len(args) != 3 {
		ts.Fatalf("usage: configure TOPIC SETTING VALUE")
	}
	s.sim.Configure(args[0], map[string]string{args[1]: args[2]})
}

func (s *script) crash(_ *testscript.TestScript, args []string) {
	if args[0] == "all" {
		killEverything(s.sim)
		return
	}
	s.sim.Kill(s.brokerID(args[0]))
}

func (s *script) denyConfigs(*testscript.TestScript, []string) {
	editReplies(s.sim, func(_ int32, reply *kmsg.DescribeConfigsResponse) {
		for i := range reply.Resources {
			reply.Resources[i].ErrorCode = kerr.TopicAuthorizationFailed.Code
		}
	})
}

func (s *script) brokerID(text string) int32 {
	id, err := strconv.ParseInt(text, 10, 32)
	require.NoError(s.t, err)
	return int32(id)
}

//go:build bench

package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/kafka-lookout/test/harness"
)

// cpuTime is the user and system time that a process has used.
func cpuTime(b *testing.B, pid int) time.Duration {
	const tick = 10 * time.Millisecond
	stat := harness.ReadFile(b, fmt.Sprintf("/proc/%d/stat", pid))

	// The program's name, in parentheses, may hold spaces, so the fields are counted from its end.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')'):])
	userTicks, err := strconv.Atoi(fields[12])
	require.NoError(b, err)
	systemTicks, err := strconv.Atoi(fields[13])
	require.NoError(b, err)

	return time.Duration(userTicks+systemTicks) * tick
}

// Housekeeping on 15,000 logs comes in bursts far larger than a monitor's load, so it is left out.
// Linux cuts a thread's name to 15 characters.
var servesRequests = regexp.MustCompile(`\((data-plane-kafk|group-coordinat)`)

// servingTime is the time that Kafka's network, handler and coordinator threads have used.
func servingTime(b *testing.B, pids []int) time.Duration {
	var total time.Duration
	for _, pid := range pids {
		threads, err := filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))
		require.NoError(b, err)

		for _, thread := range threads {
			stat, _ := os.ReadFile(thread + "/stat") // A thread may have ended since it was listed.
			if servesRequests.Match(stat) {
				total += threadTime(b, thread)
			}
		}
	}
	return total
}

// threadTime reads the scheduler's figure, in nanoseconds. Ticks would round each of many threads down.
func threadTime(b *testing.B, threadDir string) time.Duration {
	fields := strings.Fields(harness.ReadFile(b, threadDir+"/schedstat"))
	nanoseconds, err := strconv.ParseInt(fields[0], 10, 64)
	require.NoError(b, err)
	return time.Duration(nanoseconds)
}

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+)`)

// peakMB is the most resident memory that the process has had.
func peakMB(b *testing.B, pid int) float64 {
	status := harness.ReadFile(b, fmt.Sprintf("/proc/%d/status", pid))
	kibibytes, err := strconv.Atoi(peakResident.FindStringSubmatch(status)[1])
	require.NoError(b, err)
	return float64(kibibytes) * 1024 / 1e6
}

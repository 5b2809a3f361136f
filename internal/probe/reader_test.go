package probe

import (
	"fmt"
	"io"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/kafka-lookout/internal/maybe"
)

func TestARecordIsLostOnceALaterOneArrives(t *testing.T) {
	for _, acks := range []string{"acks=all", "acks=0"} {
		t.Run(acks, func(t *testing.T) {
			runProbe(t, setup{topology: oneBroker(inSync(1)), producer: acks}, func(_ *testing.T, r *rig) {
				r.kafka.setFaults(faults{dropsRecords: true})
				r.pass(2 * interval)
				r.expect("unread_records", "1", 2)
				r.expect("lost_records_total", "1", 0)
				r.expect("recent_loss", "1", 0)

				r.kafka.setFaults(faults{})
				r.pass(interval)
				r.expect("unread_records", "1", 0)
				r.expect("lost_records_total", "1", 2)

				r.pass(30 * time.Minute)
				r.expect("recent_loss", "1", 1)
				r.pass(interval)
				r.expect("recent_loss", "1", 0)
			})
		})
	}
}

func TestRecordsThatArriveLateAreNotLost(t *testing.T) {
	for name, fault := range map[string]faults{
		"the high watermark is stuck": {hidesRecords: true},
		"fetches fail":                {fetchErr: io.EOF},
	} {
		t.Run(name, func(t *testing.T) {
			runProbe(t, setup{topology: oneBroker(inSync(1)), faults: fault}, func(_ *testing.T, r *rig) {
				r.kafka.appendForeignRecord()
				r.pass(2 * interval)
				r.expect("unread_records", "1", 3)
				r.expect("delivery_success", "1", 1)

				r.kafka.setFaults(faults{})
				r.pass(interval)
				r.expect("unread_records", "1", 0)
				r.expect("lost_records_total", "1", 0)
				r.expect("end_to_end_duration_seconds", "1", 15+10+5+0)
			})
		})
	}
}

func TestTheReaderFollowsATruncatedLog(t *testing.T) {
	runProbe(t, setup{topology: oneBroker(inSync(1))}, func(t *testing.T, r *rig) {
		r.pass(2 * interval)
		r.kafka.setFaults(faults{hidesRecords: true})
		r.pass(interval)

		r.kafka.resetLog(0)
		r.kafka.setFaults(faults{})
		r.pass(interval)

		r.expect("unread_records", "1", 0)
		r.expect("lost_records_total", "1", 1)
		assert.Empty(t, r.log.String())
	})
}

func TestTheReaderGoesToTheLogStartWhenItIsOutOfRange(t *testing.T) {
	runProbe(t, setup{topology: oneBroker(inSync(1))}, func(_ *testing.T, r *rig) {
		r.kafka.resetLog(100)
		r.pass(interval)
		r.expect("unread_records", "1", 1)

		r.pass(interval)
		r.expect("unread_records", "1", 0)
		r.expect("lost_records_total", "1", 0)
	})
}

func TestWithoutAnOffsetToReadFromARecordIsNotExpected(t *testing.T) {
	start := setup{topology: oneBroker(inSync(1)), producer: "acks=0", faults: faults{logRangeErr: io.EOF}}
	runProbe(t, start, func(t *testing.T, r *rig) {
		r.expect("delivery_success", "1", 1)
		assert.Empty(t, r.read("end_to_end_duration_seconds"))

		r.kafka.setFaults(faults{})
		r.pass(interval)
		assert.Len(t, r.read("end_to_end_duration_seconds"), 1)
		r.expect("lost_records_total", "1", 0)
	})
}

func TestOnlyTheLatestUnreadRecordsAreRemembered(t *testing.T) {
	var r reader
	for offset := range int64(unreadLimit + 5) {
		r.expect(record{value: fmt.Sprint(offset)}, maybe.Known(offset))
	}

	assert.Len(t, r.unread, unreadLimit+1)
	assert.Equal(t, "4", r.unread[0].value)
}

package kafka

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/IBM/sarama"
	"github.com/twmb/franz-go/pkg/kerr"
)

var errNotInReply = errors.New("missing from the reply")

// LeaderMoved reports whether newer metadata may cure the error.
func LeaderMoved(err error) bool {
	return isAny(err, sarama.ErrNotLeaderForPartition, sarama.ErrLeaderNotAvailable,
		sarama.ErrOffsetNotAvailable, sarama.ErrUnknownTopicOrPartition)
}

// EndWithheld reports whether a new leader refuses to give its high watermark.
// Under min ISR that lasts, because the high watermark cannot move.
func EndWithheld(err error) bool { return isAny(err, sarama.ErrOffsetNotAvailable) }

// TopicGone reports whether the broker does not know the topic.
func TopicGone(err error) bool { return isAny(err, sarama.ErrUnknownTopicOrPartition) }

// Denied reports whether an ACL is missing.
func Denied(err error) bool {
	return isAny(err, sarama.ErrTopicAuthorizationFailed, sarama.ErrGroupAuthorizationFailed,
		sarama.ErrClusterAuthorizationFailed)
}

// Refused reports whether a broker let us in, and answered with an error code.
func Refused(err error) bool {
	return is[sarama.KError](err) && !isAny(err, sarama.ErrSASLAuthenticationFailed, sarama.ErrUnsupportedSASLMechanism, sarama.ErrIllegalSASLState)
}

// Unsupported reports whether the broker lacks the API.
func Unsupported(err error) bool { return isAny(err, sarama.ErrUnsupportedVersion) }

// OutOfRange reports whether a fetch asked for an offset that the log does not have.
func OutOfRange(err error) bool { return isAny(err, sarama.ErrOffsetOutOfRange) }

// Retriable reports whether the Java client would try again.
func Retriable(err error) bool { return javaError(err).Retriable }

// ErrorName returns the protocol's name for an error, such as NOT_ENOUGH_REPLICAS.
func ErrorName(err error) string { return javaError(err).Message }

// sarama has the codes, but neither their names nor which are retriable.
func javaError(err error) *kerr.Error {
	if code, ok := errors.AsType[sarama.KError](err); ok {
		return cmp.Or(kerr.TypedErrorForCode(int16(code)), kerr.UnknownServerError)
	}
	return kerr.NetworkException
}

func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

func asError(code sarama.KError) error {
	if code == sarama.ErrNoError {
		return nil
	}
	return code
}

// about names the topic or group that an error concerns.
func about(kind, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %q: %w", kind, name, err)
}

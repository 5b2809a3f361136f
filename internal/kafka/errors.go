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
	return isAny(err,
		sarama.ErrNotLeaderForPartition,
		sarama.ErrLeaderNotAvailable,
		sarama.ErrOffsetNotAvailable,
		sarama.ErrUnknownTopicOrPartition,
	)
}

// EndWithheld reports whether a new leader refuses to give its high watermark.
// Under min ISR that lasts, because the high watermark cannot move.
func EndWithheld(err error) bool {
	return errors.Is(err, sarama.ErrOffsetNotAvailable)
}

// TopicGone reports whether the broker does not know the topic.
func TopicGone(err error) bool {
	return errors.Is(err, sarama.ErrUnknownTopicOrPartition)
}

// Refused reports whether a broker accepted the connection, and answered a request with an error code.
func Refused(err error) bool {
	if isAny(err, sarama.ErrSASLAuthenticationFailed, sarama.ErrUnsupportedSASLMechanism, sarama.ErrIllegalSASLState) {
		return false
	}
	return is[sarama.KError](err)
}

// Unsupported reports whether the broker lacks the API.
func Unsupported(err error) bool {
	return errors.Is(err, sarama.ErrUnsupportedVersion)
}

// OutOfRange reports whether a fetch asked for an offset that the log does not have.
func OutOfRange(err error) bool {
	return errors.Is(err, sarama.ErrOffsetOutOfRange)
}

// Retriable reports whether the Java client would try again.
func Retriable(err error) bool {
	return protocolError(err).Retriable
}

// ErrorName returns the protocol's name for an error, such as NOT_ENOUGH_REPLICAS.
func ErrorName(err error) string {
	return protocolError(err).Message
}

// protocolError looks an error up in franz-go's table, because sarama has neither the
// names of the codes nor which are retriable. An error without a code is a network error.
func protocolError(err error) *kerr.Error {
	code, hasCode := errors.AsType[sarama.KError](err)
	if !hasCode {
		return kerr.NetworkException
	}
	return cmp.Or(kerr.TypedErrorForCode(int16(code)), kerr.UnknownServerError)
}

// is reports whether err is or wraps an error of type T.
func is[T error](err error) bool {
	_, ok := errors.AsType[T](err)
	return ok
}

// isAny reports whether err is or wraps one of the targets.
func isAny(err error, targets ...error) bool {
	for _, target := range targets {
		if errors.Is(err, target) {
			return true
		}
	}
	return false
}

// asError returns nil for the code that means success.
func asError(code sarama.KError) error {
	if code == sarama.ErrNoError {
		return nil
	}
	return code
}

// about names the topic or group that an error concerns. Nil stays nil.
func about(kind, name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s %q: %w", kind, name, err)
}

// describe names the request that failed and, if it was denied, the missing ACL. Nil stays nil.
func describe(api, address string, err error) error {
	if err == nil {
		return nil
	}
	if Denied(err) {
		err = newDeniedError(api, err)
	}
	return fmt.Errorf("%s to %s: %w", api, address, err)
}

package kafka

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAHangUpIsNoProofOfWrongSettings(t *testing.T) {
	failure := func(problem ConnectProblem) error {
		return fmt.Errorf("no broker answers: %w", &ConnectError{Problem: problem, Err: io.EOF})
	}
	assert.True(t, Misconfigured(failure(CredentialsRejected)))
	assert.True(t, Misconfigured(failure(UnknownAuthority)))
	assert.False(t, Misconfigured(failure(TLSExpected)))
	assert.False(t, Misconfigured(io.EOF))
}

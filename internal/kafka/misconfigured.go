package kafka

import (
	"errors"
	"slices"
)

// certainProblems leaves out those guessed from a hang-up, which a restarting broker causes too.
var certainProblems = []ConnectProblem{UnknownAuthority, WrongHostName, MechanismNotOffered, CredentialsRejected}

// Misconfigured reports whether connecting failed in a way that only other settings can mend.
func Misconfigured(err error) bool {
	failure, isConnectError := errors.AsType[*ConnectError](err)
	return isConnectError && slices.Contains(certainProblems, failure.Problem)
}

package policy

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"example.com/kafka-lookout/internal/textfile"
	"example.com/kafka-lookout/internal/wait"
)

const (
	// The file is read this often. Unlike a notification, that also sees a mounted ConfigMap's links change.
	readInterval = time.Second
	// A new content is taken if it is the same after this time, as an editor may still be writing.
	settleTime = 500 * time.Millisecond
)

// Load reads a policy file once. An empty path gives the nil Policy.
func Load(path string) (*Policy, error) {
	if path == "" {
		return nil, nil //nolint:nilnil // The nil Policy is one.
	}
	return read(path).parse()
}

// content is the outcome of one reading of the file.
type content struct {
	path  string
	bytes []byte
	err   error
}

func read(path string) content {
	bytes, err := textfile.Read(path)
	return content{path: path, bytes: bytes, err: err}
}

func (c content) equal(other content) bool {
	return bytes.Equal(c.bytes, other.bytes) && fmt.Sprint(c.err) == fmt.Sprint(other.err)
}

func (c content) parse() (*Policy, error) {
	if c.err != nil {
		return nil, fmt.Errorf("policy file: %w", c.err)
	}
	policy, err := Parse(c.bytes)
	if err != nil {
		return nil, fmt.Errorf("policy file %s: %w", c.path, err)
	}
	return policy, nil
}

// Version is the policy in force.
type Version struct {
	Policy *Policy
	// Refusal says why that is not what the file now holds.
	Refusal error
}

// File follows a policy file as it changes.
type File struct {
	logger  *slog.Logger
	reloads wait.Signal
	version atomic.Pointer[Version]
	last    content
}

// Open reads the file. With an empty path, the policy is nil and stays so.
func Open(path string, logger *slog.Logger) (*File, error) {
	f := &File{logger: logger, reloads: wait.NewSignal()}
	f.version.Store(&Version{})
	if path == "" {
		return f, nil
	}

	f.last = read(path)
	policy, err := f.last.parse()
	if err != nil {
		return nil, err
	}
	f.accept(policy)
	return f, nil
}

// Version returns the policy in force.
func (f *File) Version() Version { return *f.version.Load() }

// Reload has Follow read the file now, and log the outcome even if nothing has changed.
func (f *File) Reload() { f.reloads.Raise() }

// Follow reloads the file until the context ends.
func (f *File) Follow(ctx context.Context) {
	if f.last.path == "" {
		return
	}
	for {
		select {
		case <-ctx.Done():
			return
		case <-f.reloads:
			f.take(read(f.last.path))
		case <-time.After(readInterval):
			f.takeIfSettled(ctx)
		}
	}
}

func (f *File) takeIfSettled(ctx context.Context) {
	now := read(f.last.path)
	if now.equal(f.last) {
		return
	}
	if wait.For(ctx, settleTime) && now.equal(read(f.last.path)) {
		f.take(now)
	}
}

func (f *File) take(now content) {
	f.last = now
	policy, err := now.parse()
	if err != nil {
		f.version.Store(&Version{Policy: f.Version().Policy, Refusal: err})
		f.logger.Error("Policy refused; the old one stays", "err", err)
		return
	}
	f.accept(policy)
}

func (f *File) accept(policy *Policy) {
	f.version.Store(&Version{Policy: policy})
	f.logger.Info("Policy loaded", "path", f.last.path, "groups", len(policy.groups), "topics", len(policy.topics))
	for _, entry := range policy.unused {
		f.logger.Warn("Policy entry has no effect", "line", entry.Line, "match", entry.Match, "reason", entry.Reason)
	}
}

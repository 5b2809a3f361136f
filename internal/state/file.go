// Package state keeps what the daemon remembers on disk. docs/state.md describes the layout and the format.
package state

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"

	"github.com/klauspost/compress/zstd"
)

const (
	privateFile      = 0o600
	privateDirectory = 0o700
	temporarySuffix  = ".tmp"

	headerFormat = "kafka-lookout %s %d\n"
	// A small window bounds the memory of both the writer and the reader.
	windowSize = 1 << 20
)

// Format is one kind of file. Such a file has a line with the kind and the
// version, then the content as a zstd stream, then a CRC-32 of both.
type Format struct {
	// Kind is one word.
	Kind string
	// Version is the one that is written, and the newest that is read. It starts at 1.
	Version int
	// MaxSize is the most content that is written or read, before compression.
	MaxSize int64
}

// Write replaces the file with what encode writes, or else leaves it as it was.
// A path must have one writer at a time, which holding its Slot ensures.
func (f Format) Write(path string, encode func(io.Writer) error) error {
	temporary := path + temporarySuffix
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, privateFile)
	if err != nil {
		return err
	}
	defer os.Remove(temporary)
	defer file.Close()

	if err := f.writeEnvelope(file, encode); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	if err := os.Rename(temporary, path); err != nil {
		return err
	}
	syncDirectory(filepath.Dir(path))
	return nil
}

func (f Format) writeEnvelope(file io.Writer, encode func(io.Writer) error) error {
	checksum := crc32.NewIEEE()
	buffered := bufio.NewWriter(file) // It keeps the first error for Flush.
	checked := io.MultiWriter(buffered, checksum)
	fmt.Fprintf(checked, headerFormat, f.Kind, f.Version)

	compressor, err := zstd.NewWriter(checked,
		zstd.WithEncoderLevel(zstd.SpeedFastest),
		zstd.WithEncoderConcurrency(1),
		zstd.WithWindowSize(windowSize),
		zstd.WithEncoderCRC(false),
	)
	if err != nil {
		return err
	}
	if err := encode(&limitedWriter{to: compressor, left: f.MaxSize}); err != nil {
		return err
	}
	if err := compressor.Close(); err != nil {
		return err
	}
	if err := binary.Write(buffered, binary.BigEndian, checksum.Sum32()); err != nil {
		return err
	}
	return buffered.Flush()
}

// limitedWriter keeps us from writing a file that we would refuse to read.
type limitedWriter struct {
	to   io.Writer
	left int64
}

func (w *limitedWriter) Write(p []byte) (int, error) {
	w.left -= int64(len(p))
	if w.left < 0 {
		return 0, errors.New("too much to save in one file")
	}
	return w.to.Write(p)
}

// syncDirectory makes a rename outlast a power cut, on the file systems that can.
func syncDirectory(path string) {
	directory, err := os.Open(path)
	if err != nil {
		return
	}
	defer directory.Close()
	_ = directory.Sync()
}

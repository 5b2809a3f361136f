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
	"time"

	"github.com/klauspost/compress/zstd"
)

// The errors of Format.Read, beside fs.ErrNotExist and those of the disk.
var (
	ErrDamaged = errors.New("damaged")
	ErrNewer   = errors.New("written by a newer release")
)

const maxHeaderSize = 64

// Read gives the content and its version to decode, once the whole file has passed its checksum.
// An error from decode counts as damage. Read takes no lock, and may run beside Write.
func (f Format) Read(path string, decode func(content io.Reader, version int) error) error {
	file, size, err := openRegular(path)
	if err != nil {
		return err
	}
	defer file.Close()

	if err := f.readEnvelope(file, size, decode); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// openRegular looks first, because opening a pipe would block.
func openRegular(path string) (*os.File, int64, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, 0, err
	}
	if !info.Mode().IsRegular() {
		return nil, 0, fmt.Errorf("%s: %w: not a regular file", path, ErrDamaged)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	size, err := file.Seek(0, io.SeekEnd) // It may have been replaced since Stat.
	if err != nil {
		_ = file.Close()
		return nil, 0, err
	}
	return file, size, nil
}

func (f Format) readEnvelope(file io.ReaderAt, size int64, decode func(io.Reader, int) error) error {
	version, start, err := f.readHeader(file)
	if err != nil {
		return err
	}
	end := size - crc32.Size
	if end < start {
		return fmt.Errorf("%w: cut short", ErrDamaged)
	}
	if err := verify(file, end); err != nil {
		return err
	}

	compressed := bufio.NewReader(io.NewSectionReader(file, start, end-start))
	content, err := zstd.NewReader(compressed, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(windowSize))
	if err != nil {
		return err
	}
	defer content.Close()
	if err := decode(io.LimitReader(content, f.MaxSize), version); err != nil {
		return fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return nil
}

// readHeader judges the version before all else, as a newer release may have changed the rest.
func (f Format) readHeader(file io.ReaderAt) (version int, size int64, err error) {
	line, err := bufio.NewReader(io.NewSectionReader(file, 0, maxHeaderSize)).ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, 0, err
	}

	var kind string
	_, _ = fmt.Sscanf(line, headerFormat, &kind, &version)
	if version < 1 || line != fmt.Sprintf(headerFormat, f.Kind, version) {
		return 0, 0, fmt.Errorf("%w: no %s header", ErrDamaged, f.Kind)
	}
	if version > f.Version {
		return 0, 0, fmt.Errorf("%w: format %d, and this one reads up to %d", ErrNewer, version, f.Version)
	}
	return version, int64(len(line)), nil
}

func verify(file io.ReaderAt, end int64) error {
	checksum := crc32.NewIEEE()
	if _, err := io.Copy(checksum, io.NewSectionReader(file, 0, end)); err != nil {
		return err
	}
	var stored uint32
	if err := binary.Read(io.NewSectionReader(file, end, crc32.Size), binary.BigEndian, &stored); err != nil {
		return err
	}
	if stored != checksum.Sum32() {
		return fmt.Errorf("%w: wrong checksum", ErrDamaged)
	}
	return nil
}

// SetAside renames a damaged file, so that nothing overwrites it. Only the slot's holder may call it.
func SetAside(path string) (newPath string, err error) {
	stem := path + ".damaged-" + time.Now().UTC().Format("20060102T150405Z")
	newPath = stem
	for n := 2; exists(newPath); n++ {
		newPath = fmt.Sprintf("%s-%d", stem, n)
	}
	return newPath, os.Rename(path, newPath)
}

// setAsideFor returns the damage, with what became of the file.
func setAsideFor(damage error, path string) error {
	newPath, err := SetAside(path)
	if err != nil {
		return fmt.Errorf("%w; it cannot be set aside: %w", damage, err)
	}
	return fmt.Errorf("%w; it is kept as %s", damage, filepath.Base(newPath))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

package state

import (
	"encoding/binary"
	"errors"
)

// packer writes rows of numbers, or reads them back: one description of a row serves both ways.
// Each number is a varint of its difference from the one above it. gob takes several times as long.
type packer struct {
	data    []byte
	reading bool
	// failed is set once the data has run out.
	failed bool

	above  [rowKinds][widestRow]int64
	row    *[widestRow]int64
	column int
}

const widestRow = 16

func (p *packer) startRow(kind rowKind) {
	p.row = &p.above[kind]
	p.column = 0
}

// number changes the value only while reading, as a memory that is being saved is shared.
func number[T ~int | ~int64 | ~int32 | ~uint8](p *packer, value *T) {
	above := &p.row[p.column]
	p.column++
	if !p.reading {
		p.data = binary.AppendVarint(p.data, int64(*value)-*above)
		*above = int64(*value)
		return
	}

	difference, size := binary.Varint(p.data)
	if size <= 0 {
		p.failed = true
		return
	}
	p.data = p.data[size:]
	*above += difference
	*value = T(*above)
}

func boolean(p *packer, value *bool) {
	var bit uint8
	if *value {
		bit = 1
	}
	number(p, &bit)
	if p.reading {
		*value = bit != 0
	}
}

// list is a row with its length, and then each element.
func list[S ~[]T, T any](p *packer, elements *S, element func(*packer, *T)) {
	length := len(*elements)
	p.startRow(lengthRow)
	number(p, &length)

	if p.reading && (length < 0 || length > len(p.data)) {
		p.failed = true
		return
	}
	if p.reading && length > 0 {
		*elements = make(S, length)
	}
	for i := range *elements {
		element(p, &(*elements)[i])
	}
}

// finish reports whether the rows that were read were all that there are.
func (p *packer) finish() error {
	if p.failed || len(p.data) > 0 {
		return errors.New("the packed lists do not fit")
	}
	return nil
}

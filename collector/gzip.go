package collector

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/flate"
)

// Compressing ahead is worth it only while somebody scrapes.
const scraperPatience = 2 * time.Minute

// gzipHeader announces deflate, with no name, time or flags (RFC 1952).
const gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"

// gzipPage compresses the cluster's state once, for all scrapers. Each scrape
// ends that same stream with the few live metrics. Two gzip members would be
// simpler, but curl and browsers read only the first.
type gzipPage struct {
	lastScrape atomic.Int64

	mu         sync.Mutex
	compressor *flate.Writer
	rollups    *Rollups
	head       openStream
}

// openStream is the start of a gzip stream, with the totals that its trailer needs.
type openStream struct {
	data           []byte
	checksum, size uint32
}

// Write adds plain text to the totals.
func (s *openStream) Write(text []byte) (int, error) {
	s.checksum, s.size = crc32.Update(s.checksum, crc32.IEEETable, text), s.size+uint32(len(text))
	return len(text), nil
}

// WriteGzip writes what View.WriteText does, compressed.
func (c *Collector) WriteGzip(w io.Writer) error {
	c.page.lastScrape.Store(time.Now().Unix())
	view, stream := c.compressState()
	var text, tail bytes.Buffer
	if err := view.writeLive(io.MultiWriter(&text, &stream)); err != nil {
		return err
	}
	if err := flate.StatelessDeflate(&tail, text.Bytes(), true, nil); err != nil {
		return err
	}
	if _, err := w.Write(stream.data); err != nil {
		return err
	}
	_, err := w.Write(binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(tail.Bytes(), stream.checksum), stream.size))
	return err
}

// Prepare compresses the present state ahead of the next scrape.
func (c *Collector) Prepare() {
	if time.Since(time.Unix(c.page.lastScrape.Load(), 0)) < scraperPatience {
		c.compressState()
	}
}

func (c *Collector) compressState() (*View, openStream) {
	page := &c.page
	page.mu.Lock()
	defer page.mu.Unlock()
	view := c.View()
	if page.rollups == view.Rollups {
		return view, page.head
	}
	// A slow scraper may still be reading the old bytes, so they are not reused.
	data := bytes.NewBuffer(append(make([]byte, 0, len(page.head.data)*9/8), gzipHeader...))
	// None of these can fail: the level is valid, and they write to memory.
	if page.compressor == nil {
		page.compressor, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	page.compressor.Reset(data)
	page.rollups, page.head = view.Rollups, openStream{}
	_ = view.writeCatalog(io.MultiWriter(page.compressor, &page.head), false)
	_ = page.compressor.Flush()
	page.head.data = data.Bytes()
	return view, page.head
}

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

// Compressing ahead is worth it only if somebody has scraped within this time.
const scraperTimeout = 2 * time.Minute

// gzipHeader announces deflate, with no name, time or flags (RFC 1952).
const gzipHeader = "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"

// gzipPage compresses the inventory's metrics once for all scrapers. Each scrape
// ends that same stream with the few live metrics. Two gzip members would be
// simpler, but curl and browsers read only the first.
type gzipPage struct {
	lastScrape atomic.Int64

	mu         sync.Mutex
	compressor *flate.Writer
	// head is the start of the stream for this selection.
	selection *Selection
	head      []byte
	totals    gzipTotals
}

// gzipTotals is what a gzip trailer says of the plain text.
type gzipTotals struct {
	checksum uint32
	size     uint32
}

// Write adds plain text to the totals.
func (t *gzipTotals) Write(text []byte) (int, error) {
	t.checksum = crc32.Update(t.checksum, crc32.IEEETable, text)
	t.size += uint32(len(text))
	return len(text), nil
}

// WriteGzip writes what View.WriteText does, compressed.
func (c *Collector) WriteGzip(w io.Writer) error {
	c.page.lastScrape.Store(time.Now().Unix())
	view, head, totals := c.compressInventory()

	var liveText, compressed bytes.Buffer
	if err := view.writeLive(io.MultiWriter(&liveText, &totals)); err != nil {
		return err
	}
	const endsStream = true
	if err := flate.StatelessDeflate(&compressed, liveText.Bytes(), endsStream, nil); err != nil {
		return err
	}
	tail := binary.LittleEndian.AppendUint32(compressed.Bytes(), totals.checksum)
	tail = binary.LittleEndian.AppendUint32(tail, totals.size)

	if _, err := w.Write(head); err != nil {
		return err
	}
	_, err := w.Write(tail)
	return err
}

// Prepare compresses the present inventory ahead of the next scrape.
func (c *Collector) Prepare() {
	lastScrape := time.Unix(c.page.lastScrape.Load(), 0)
	if time.Since(lastScrape) < scraperTimeout {
		c.compressInventory()
	}
}

func (c *Collector) compressInventory() (view *View, head []byte, totals gzipTotals) {
	page := &c.page
	page.mu.Lock()
	defer page.mu.Unlock()

	view = c.View()
	if page.selection != view.Selected {
		page.compress(view)
	}
	return view, page.head, page.totals
}

func (p *gzipPage) compress(view *View) {
	// A slow scraper may still be reading the old bytes, so these are new.
	var head bytes.Buffer
	head.Grow(len(p.head) * 9 / 8)
	head.WriteString(gzipHeader)

	// None of these can fail: the level is valid, and they write to memory.
	if p.compressor == nil {
		p.compressor, _ = flate.NewWriter(nil, flate.BestSpeed)
	}
	p.compressor.Reset(&head)
	p.totals = gzipTotals{}
	_ = view.writeInventory(io.MultiWriter(p.compressor, &p.totals))
	_ = p.compressor.Flush()

	p.selection = view.Selected
	p.head = head.Bytes()
}

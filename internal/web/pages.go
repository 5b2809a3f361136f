package web

import (
	"bytes"
	"embed"
	"html/template"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/yuin/goldmark"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"example.com/kafka-lookout/alerts"
	"example.com/kafka-lookout/internal/cluster"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"name":     cluster.Printable,
		"number":   formatNumber,
		"duration": formatSeconds,
		"since":    func(t time.Time) string { return formatSeconds(time.Since(t).Seconds()) },
		"positive": func(n *int64) bool { return n != nil && *n > 0 },
		"exceeds":  func(n *int64, limit int) bool { return n != nil && *n > int64(limit) },
		"minus":    func(a, b int) int { return a - b },
		"markdown": markdown,
		"runbook":  runbookLink,
	}).ParseFS(templateFiles, "templates/*"))
})

func render[T any](w http.ResponseWriter, name string, data T) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	if templates().ExecuteTemplate(w, name, data) != nil {
		panic(http.ErrAbortHandler)
	}
}

func serveRunbook(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(r.PathValue("name"), ".md")
	text, found := alerts.Runbook(name)
	if !found {
		http.NotFound(w, r)
		return
	}
	render(w, "runbook.html", struct{ Name, Text string }{name, string(text)})
}

// runbookLink keeps our own runbooks relative, so they work through a tunnel or a proxy.
func runbookLink(link string) string {
	if name := path.Base(link); strings.HasSuffix(link, "/runbooks/"+name) {
		if _, ours := alerts.Runbook(name); ours {
			return "runbooks/" + name
		}
	}
	return link
}

// markdown is for our own runbooks. It drops raw HTML all the same.
func markdown(text string) (template.HTML, error) {
	var out bytes.Buffer
	err := goldmark.Convert([]byte(text), &out)
	return template.HTML(out.String()), err //nolint:gosec // goldmark escapes its input.
}

// formatNumber shows a count, or a question mark for an unknown one.
func formatNumber(n *int64) string {
	if n == nil {
		return "?"
	}
	return message.NewPrinter(language.English).Sprint(*n)
}

func formatSeconds(seconds float64) string {
	duration := time.Duration(seconds * float64(time.Second))
	switch {
	case duration < time.Second:
		return duration.Round(time.Millisecond).String()
	case duration < time.Hour:
		return duration.Round(time.Second).String()
	default:
		return strings.TrimSuffix(duration.Round(time.Minute).String(), "0s")
	}
}

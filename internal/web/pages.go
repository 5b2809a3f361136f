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
	"example.com/kafka-lookout/internal/report"
	"example.com/kafka-lookout/internal/text"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	functions := template.FuncMap{
		"name":     text.Printable,
		"number":   formatCount,
		"duration": formatSeconds,
		"since":    func(t time.Time) string { return formatSeconds(time.Since(t).Seconds()) },
		"minus":    func(a, b int) int { return a - b },
		"markdown": markdown,
		"runbook":  runbookLink,
	}
	return template.Must(template.New("").Funcs(functions).ParseFS(templateFiles, "templates/*"))
})

func render[T any](w http.ResponseWriter, name string, data T) {
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	if err := templates().ExecuteTemplate(w, name, data); err != nil {
		panic(http.ErrAbortHandler) // Half a page must not pass for a whole one.
	}
}

type runbookPage struct {
	Name string
	Text string
}

func serveRunbook(w http.ResponseWriter, r *http.Request) {
	name := strings.TrimSuffix(r.PathValue("name"), ".md")
	runbook, found := alerts.Runbook(name)
	if !found {
		http.NotFound(w, r)
		return
	}
	render(w, "runbook.html", runbookPage{Name: name, Text: string(runbook)})
}

// runbookLink keeps our own runbooks relative, so they work through a tunnel or a proxy.
func runbookLink(link string) string {
	name := path.Base(link)
	_, isOurs := alerts.Runbook(name)
	if isOurs && strings.HasSuffix(link, "/runbooks/"+name) {
		return "runbooks/" + name
	}
	return link
}

// markdown is for our own runbooks. It drops raw HTML all the same.
func markdown(source string) (template.HTML, error) {
	var out bytes.Buffer
	err := goldmark.Convert([]byte(source), &out)
	return template.HTML(out.String()), err //nolint:gosec // goldmark escapes its input.
}

// formatCount shows a question mark for an unknown count.
func formatCount(count report.Count) string {
	if !count.Known {
		return "?"
	}
	return message.NewPrinter(language.English).Sprint(count.Value)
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

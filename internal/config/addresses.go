package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Brokers is a bootstrap list.
type Brokers []string

var hostName = regexp.MustCompile(`^[\w.:%-]+$`)

// Set parses the list. Like Kafka's clients, it ignores a listener's name.
func (b *Brokers) Set(text string) error {
	*b = nil
	for _, address := range splitList(text) {
		if _, rest, found := strings.Cut(address, "://"); found {
			address = strings.TrimSuffix(rest, "/")
		}
		if strings.Contains(address, "@") {
			return errors.New("an address holds credentials: give only host:port")
		}
		host, port, err := net.SplitHostPort(address)
		if number, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil || number == 0 || !hostName.MatchString(host) {
			return fmt.Errorf("%q is not host:port, such as kafka-1:9092", address)
		}
		if !slices.Contains(*b, address) {
			*b = append(*b, address)
		}
	}
	if len(*b) == 0 {
		return errors.New("the list is empty: give host:port, such as kafka-1:9092")
	}
	return nil
}

func (b Brokers) String() string { return strings.Join(b, ",") }

// ListenAddress is a host:port whose host may be empty.
type ListenAddress string

// Set checks the address.
func (a *ListenAddress) Set(text string) error {
	_, port, err := net.SplitHostPort(text)
	if _, portErr := strconv.ParseUint(port, 10, 16); err != nil || portErr != nil {
		return fmt.Errorf("%q is not host:port, such as :9308 or 127.0.0.1:9308", text)
	}
	*a = ListenAddress(text)
	return nil
}

// URL is an HTTP address. Its errors never repeat it, as it may hold a password.
type URL struct{ parsed *url.URL }

// Set parses the URL.
func (u *URL) Set(text string) error {
	parsed, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("expected a URL such as http://host:9093, with any special character in a password percent-encoded")
	}
	u.parsed = parsed
	return nil
}

// Get returns the URL, or nil.
func (u URL) Get() *url.URL { return u.parsed }

// Link is a URL that is shown to people.
type Link struct{ URL }

// Set parses the URL, and refuses what could not be put in an alert.
func (l *Link) Set(text string) error {
	if err := l.URL.Set(text); err != nil {
		return err
	}
	if l.parsed.User != nil || strings.ContainsAny(text, "?#{} ") {
		return errors.New("this goes into every alert, so give only scheme, host and path")
	}
	return nil
}

// URLs is a list of HTTP addresses.
type URLs []*url.URL

// Set parses the list.
func (u *URLs) Set(text string) error {
	*u = nil
	for _, item := range splitList(text) {
		var one URL
		if err := one.Set(item); err != nil {
			return err
		}
		*u = append(*u, one.parsed)
	}
	return nil
}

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

// Set parses the list, and drops repeated addresses.
func (b *Brokers) Set(text string) error {
	var brokers Brokers
	for _, item := range splitList(text) {
		address, err := parseBroker(item)
		if err != nil {
			return err
		}
		if !slices.Contains(brokers, address) {
			brokers = append(brokers, address)
		}
	}

	if len(brokers) == 0 {
		return errors.New("the list is empty: give host:port, such as kafka-1:9092")
	}
	*b = brokers
	return nil
}

func (b Brokers) String() string {
	return strings.Join(b, ",")
}

// parseBroker returns a broker's host:port. Like Kafka's clients, it ignores a listener's name, such as PLAINTEXT://.
func parseBroker(address string) (string, error) {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = strings.TrimSuffix(rest, "/")
	}

	// This comes first, because the next message repeats the address.
	if strings.Contains(address, "@") {
		return "", errors.New("an address holds credentials: give only host:port")
	}

	host, port, err := splitHostPort(address)
	if err != nil || port == 0 || !hostName.MatchString(host) {
		return "", fmt.Errorf("%q is not host:port, such as kafka-1:9092", address)
	}
	return address, nil
}

// splitHostPort is net.SplitHostPort for a port that must be a number.
func splitHostPort(address string) (string, uint16, error) {
	host, portText, err := net.SplitHostPort(address)
	if err != nil {
		return "", 0, err
	}
	port, err := strconv.ParseUint(portText, 10, 16)
	return host, uint16(port), err
}

// ListenAddress is a host:port whose host may be empty.
type ListenAddress string

// Set checks the address.
func (a *ListenAddress) Set(text string) error {
	if _, _, err := splitHostPort(text); err != nil {
		return fmt.Errorf("%q is not host:port, such as :9308 or 127.0.0.1:9308", text)
	}
	*a = ListenAddress(text)
	return nil
}

var errNotHTTPURL = errors.New("expected a URL such as http://host:9093, " +
	"with any special character in a password percent-encoded")

// parseHTTPURL never repeats the text in its error, because a URL may hold a password.
func parseHTTPURL(text string) (*url.URL, error) {
	parsed, err := url.Parse(strings.TrimRight(text, "/"))
	if err != nil || parsed.Host == "" {
		return nil, errNotHTTPURL
	}
	if parsed.Scheme != "http" && parsed.Scheme != "https" {
		return nil, errNotHTTPURL
	}
	return parsed, nil
}

// Link is an HTTP address that is shown to people.
type Link struct {
	parsed *url.URL
}

// Set parses the URL, and refuses what could not be put in an alert.
func (l *Link) Set(text string) error {
	parsed, err := parseHTTPURL(text)
	if err != nil {
		return err
	}
	if parsed.User != nil || strings.ContainsAny(text, "?#{} ") {
		return errors.New("this goes into every alert, so give only scheme, host and path")
	}
	l.parsed = parsed
	return nil
}

// Get returns the URL, or nil if it is not set.
func (l Link) Get() *url.URL {
	return l.parsed
}

// URLs is a list of HTTP addresses.
type URLs []*url.URL

// Set parses the list.
func (u *URLs) Set(text string) error {
	var urls URLs
	for _, item := range splitList(text) {
		parsed, err := parseHTTPURL(item)
		if err != nil {
			return err
		}
		urls = append(urls, parsed)
	}
	*u = urls
	return nil
}

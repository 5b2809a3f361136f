package positions

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	remoteTimeout = time.Minute
	// Of a refusal, only so many bytes are shown.
	refusalShown = 4096
)

// FindRemote asks the daemon at an address, which may hold a user and a password.
// The cluster is a name from its LOOKOUT_CLUSTERS, if it has several.
func FindRemote(ctx context.Context, address, cluster string, query Query) (*Answer, error) {
	base, err := url.Parse(address)
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		return nil, errors.New("--url must look like http://lookout:9308")
	}
	values := query.Values()
	if cluster != "" {
		values.Set("cluster", cluster)
	}
	target := base.JoinPath("api/v1/offsets")
	target.RawQuery = values.Encode()

	answer, err := fetch(ctx, target)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", base.Redacted(), err)
	}
	return answer, nil
}

func fetch(ctx context.Context, target *url.URL) (*Answer, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, target.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Client{Timeout: remoteTimeout}).Do(request)
	if err != nil {
		return nil, errors.Unwrap(err) // Its wrapper only repeats the URL.
	}
	defer response.Body.Close()

	if response.StatusCode != http.StatusOK {
		return nil, refusal(response)
	}
	var answer Answer
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return nil, fmt.Errorf("the reply is cut short, or not from kafka-lookout: %w", err)
	}
	if len(answer.Groups) == 0 {
		return nil, errors.New("the reply has no groups, so it is not from kafka-lookout")
	}
	return &answer, nil
}

// refusal leaves out a proxy's page.
func refusal(response *http.Response) error {
	reason, _ := io.ReadAll(io.LimitReader(response.Body, refusalShown))
	if len(reason) == 0 || !strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		return errors.New(response.Status)
	}
	return errors.New(strings.Replace(strings.TrimSpace(string(reason)), "?cluster=", "--cluster", 1))
}

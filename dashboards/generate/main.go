// Command generate writes the Grafana dashboards into the directory that it is given.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

//go:generate go run . ..

func main() {
	files, err := render()
	for name, text := range files {
		if err == nil {
			err = os.WriteFile(filepath.Join(os.Args[len(os.Args)-1], name), text, 0o644) //nolint:gosec // They are public.
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// render returns each dashboard's JSON by file name.
func render() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, b := range []*board{clusterBoard(), riskBoard(), consumersBoard(), producersBoard()} {
		built, err := b.Build()
		if err != nil {
			return nil, err
		}
		text, err := json.MarshalIndent(built, "", "  ")
		if err != nil {
			return nil, err
		}
		files[b.name+".json"] = append(text, '\n')
	}
	return files, nil
}

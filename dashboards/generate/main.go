// Command generate writes the Grafana dashboards into the directory that it is given.
//
// Queries of the cluster's state take the max or min over the targets, so that two replicas of the daemon count
// nothing twice.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

//go:generate go run . ..

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(args []string) error {
	if len(args) != 1 {
		return errors.New("usage: generate DIRECTORY")
	}
	dir := args[0]

	files, err := render()
	if err != nil {
		return err
	}

	for name, text := range files {
		err := os.WriteFile(filepath.Join(dir, name), text, 0o644) //nolint:gosec // They are public.
		if err != nil {
			return err
		}
	}
	return nil
}

// render returns each dashboard's JSON by file name.
func render() (map[string][]byte, error) {
	files := map[string][]byte{}
	for _, b := range []*board{clusterBoard(), riskBoard(), consumersBoard(), producersBoard()} {
		built, err := b.builder.Build()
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

package main

import (
	"maps"
	"slices"
	"strings"
)

// modulesFor returns the folder of each other module that the program is built from.
func modulesFor(system, processor string) (map[string]string, error) {
	list, err := goFor(system, processor, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}", "hpcsim/cmd/hpcsim")
	modules := map[string]string{}
	for line := range strings.Lines(string(list)) {
		path, folder, _ := strings.Cut(strings.TrimSpace(line), " ")
		modules[path] = folder
	}
	return modules, err
}

func licencesFor(system, processor string) (files []file, err error) {
	modules, err := modulesFor(system, processor)
	if err != nil {
		return nil, err
	}
	// Some builds of Go leave out its licence, which is word for word that of its x modules.
	modules["go"] = modules["golang.org/x/sys"]
	for _, path := range slices.Sorted(maps.Keys(modules)) {
		own, err := collect(modules[path], "licenses/"+path+"/", 0o644, "[Ll][Ii][Cc][Ee][Nn]*", "COPYING*", "UNLICENSE", "NOTICE*", "PATENTS", "THIRD_PARTY*")
		if err != nil {
			return nil, err
		}
		files = append(files, own...)
	}
	return files, nil
}

package access

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinks is the kernel's own bound on the links in one path.
const maxLinks = 40

// RealPath resolves the links in an absolute path, keeping as it is any part
// that does not exist yet. The answer can be stale at once: code that goes on
// to open the file must resolve it by handle instead.
func RealPath(path string) string {
	target, _ := linkCache{}.follow(path)
	return target
}

// linkCache maps a path to its link text, or to "" if it is no link. A
// policy's paths share most of their parents, so each is asked about once.
type linkCache map[string]string

// follow returns the real path, and the place of each link on the way to it.
func (c linkCache) follow(path string) (target string, links []string) {
	target, rest := splitRoot(path)
	for rest != "" {
		var name string
		name, rest, _ = strings.Cut(rest, string(filepath.Separator))
		next := filepath.Join(target, name)
		text := c.readlink(next)
		if text == "" || len(links) == maxLinks {
			target = next
			continue
		}
		links = append(links, next)
		if filepath.IsAbs(text) {
			target, text = splitRoot(text)
		}
		rest = text + string(filepath.Separator) + rest
	}
	return target, links
}

func (c linkCache) readlink(path string) string {
	text, known := c[path]
	if !known {
		text, _ = os.Readlink(path)
		c[path] = text
	}
	return text
}

func splitRoot(path string) (root, rest string) {
	volume := filepath.VolumeName(path)
	return volume + string(filepath.Separator), filepath.FromSlash(path[len(volume):])
}

// Controls reports whether tools can change what an absolute path leads to:
// they can write either there, or to a link on the way. Unlike the other
// methods, it is not safe for concurrent use.
func (r *Rules) Controls(path string) bool {
	target, links := r.links.follow(path)
	return slices.ContainsFunc(append(links, target), func(p string) bool { return r.CanWrite(p) == nil })
}

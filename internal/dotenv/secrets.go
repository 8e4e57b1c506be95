package dotenv

import (
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"
)

// minSecretLen spares values such as "true" and "3000", which would be masked
// all over ordinary output.
const minSecretLen = 8

// Secrets returns, sorted, what to mask for env: each value of eight or more
// characters, and each password in a URL, of any length, both as written and
// percent-decoded.
func Secrets(env map[string]string) []string {
	var secrets []string
	for _, value := range env {
		if utf8.RuneCountInString(value) >= minSecretLen {
			secrets = append(secrets, value)
		}
		for _, password := range passwords(value) {
			decoded, _ := url.PathUnescape(password) // empty if it is not percent-encoded
			secrets = append(secrets, password, decoded)
		}
	}
	slices.Sort(secrets)
	return slices.DeleteFunc(slices.Compact(secrets), func(s string) bool { return s == "" })
}

// passwords finds the passwords of the URLs in value. url.Parse would refuse many
// that database drivers take: several hosts, a jdbc: prefix, a raw # or %.
func passwords(value string) (found []string) {
	for _, address := range strings.Split(value, "://")[1:] {
		found = append(found, userPassword(address))
		found = append(found, parameterPasswords(address)...)
	}
	return found
}

// userPassword returns the password of "user:password@host/path", or "".
func userPassword(address string) string {
	user, rest, _ := strings.Cut(address, ":")
	at := strings.IndexByte(rest, '@')
	if at < 0 || strings.ContainsAny(user, "/?#[ ") || isPortAndPath(rest[:at]) {
		return ""
	}
	// The password may hold an @ of its own: it runs to the last before the path.
	host := rest[at:]
	if end := strings.IndexAny(host, "/?# \n"); end >= 0 {
		host = host[:end]
	}
	return rest[:at+strings.LastIndexByte(host, '@')]
}

// isPortAndPath recognizes the "8080/" of "host:8080/@scope/name".
func isPortAndPath(s string) bool {
	rest := strings.TrimLeft(s, "0123456789")
	return rest != s && strings.IndexAny(rest, "/? ") == 0
}

func parameterPasswords(address string) (found []string) {
	for field := range strings.FieldsFuncSeq(address, func(r rune) bool { return strings.ContainsRune("?&; \n", r) }) {
		name, value, _ := strings.Cut(field, "=")
		if strings.EqualFold(name, "password") || strings.EqualFold(name, "pwd") {
			found = append(found, value)
		}
	}
	return found
}

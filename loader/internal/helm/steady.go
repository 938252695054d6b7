package helm

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

const (
	zeros       = `printf "%0[1]*[1]d"`
	certificate = `dict "Cert" "certificate" "Key" "key"`
)

// steadyCalls stand in for functions that differ from run to run, so that reports and marker renders agree.
// Each takes the same arguments as what it replaces. Making real keys would also take longer than all the rest.
var steadyCalls = map[string]string{
	"randAlphaNum": zeros, "randAlpha": zeros, "randNumeric": zeros, "randAscii": zeros,
	"uuidv4": `(print "00000000-0000-4000-8000-000000000000")`,
	"now":    `(toDate "2006-01-02" "2000-01-01")`,
	"genCA":  certificate, "genCAWithKey": certificate, "genSignedCert": certificate, "genSignedCertWithKey": certificate,
	"genSelfSignedCert": certificate, "genSelfSignedCertWithKey": certificate, "buildCustomCert": certificate,
	"genPrivateKey": "print", "htpasswd": "print", "bcrypt": "print",
}

var (
	templateAction = regexp.MustCompile("(?s)\\{\\{(?:-?\\s*/\\*.*?\\*/\\s*-?|(?:\"(?:[^\"\\\\\\n]|\\\\.)*\"|`[^`]*`|.)*?)\\}\\}")
	actionToken    = regexp.MustCompile("\"(?:[^\"\\\\\\n]|\\\\.)*\"|`[^`]*`|[$.\\w]+")
)

// steady rewrites a template's calls of unsteady functions, keeping its line numbers.
func steady(template string) string {
	for name := range steadyCalls {
		if !strings.Contains(template, name) {
			continue
		}
		return templateAction.ReplaceAllStringFunc(template, func(action string) string {
			return actionToken.ReplaceAllStringFunc(action, func(token string) string {
				if replacement, found := steadyCalls[token]; found {
					return replacement
				}
				return token
			})
		})
	}
	return template
}

// standIn rewrites each call of required so that a missing value becomes a placeholder.
func standIn(template []byte) []byte {
	if !bytes.Contains(template, []byte("required")) {
		return template
	}
	return templateAction.ReplaceAllFunc(template, func(action []byte) []byte {
		text := string(action)
		for _, token := range slices.Backward(actionToken.FindAllStringIndex(text, -1)) {
			if text[token[0]:token[1]] == "required" && !strings.Contains(text[:min(len(text), 8)], "/*") {
				end := token[1] + operandLength(text[token[1]:])
				text = text[:token[0]] + "default (last (list" + text[token[1]:end] + ` "__REQUIRED__"))` + text[end:]
			}
		}
		return []byte(text)
	})
}

var operandPart = regexp.MustCompile(actionToken.String() + `|[()]`)

// operandLength returns how far the first operand of a text reaches.
func operandLength(text string) int {
	depth := 0
	for _, part := range operandPart.FindAllStringIndex(text, -1) {
		switch text[part[0]] {
		case '(':
			depth++
		case ')':
			depth--
		}
		if depth <= 0 {
			return part[1]
		}
	}
	return 0
}

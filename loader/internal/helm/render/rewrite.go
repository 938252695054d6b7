package render

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/kubetaint/kubetaint/internal/lazy"
	"github.com/kubetaint/kubetaint/loader/internal/helm/chart"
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

var actionToken = lazy.MustCompile(tokenPattern)

const tokenPattern = "\"(?:[^\"\\\\\\n]|\\\\.)*\"|`[^`]*`|[$.\\w]+"

// steady rewrites a template's calls of unsteady functions, keeping its line numbers.
func steady(template string) string {
	if !mentionsUnsteadyCall(template) {
		return template
	}
	return chart.Action.ReplaceAllStringFunc(template, func(action string) string {
		return actionToken.ReplaceAllStringFunc(action, func(token string) string { return cmp.Or(steadyCalls[token], token) })
	})
}

func mentionsUnsteadyCall(template string) bool {
	for name := range steadyCalls {
		for rest := template; ; {
			before, after, found := strings.Cut(rest, name)
			if !found {
				break
			}
			if strings.TrimRight(before, " \t\n(|{-") != before && strings.TrimLeft(after, " \t\r\n)|}") != after {
				return true
			}
			rest = after
		}
	}
	return false
}

// withoutRequired rewrites each call of required so that a missing value becomes a placeholder.
func withoutRequired(template []byte) []byte {
	if !bytes.Contains(template, []byte("required")) {
		return template
	}
	return chart.Action.ReplaceAllFunc(template, func(action []byte) []byte {
		text := string(action)
		if isComment := strings.Contains(text[:min(len(text), 8)], "/*"); isComment {
			return action
		}
		for _, token := range slices.Backward(actionToken.FindAllStringIndex(text, -1)) {
			start, end := token[0], token[1]
			if text[start:end] != "required" {
				continue
			}
			messageEnd := end + operandLength(text[end:])
			text = text[:start] + "default (last (list" + text[end:messageEnd] + ` "__REQUIRED__"))` + text[messageEnd:]
		}
		return []byte(text)
	})
}

var operandPart = lazy.MustCompile(tokenPattern + `|[()]`)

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

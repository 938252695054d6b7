// Package spell tells a likely typo from a different word.
package spell

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

// Fold drops case and everything but letters and digits, so NO_SCHEDULE and NoSchedule fold alike.
func Fold(word string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, word)
}

// Distance counts the edits between two words, with two swapped neighbours as one.
func Distance(a, b string) int {
	if restA, restB := difference(a, b); len(restA) == 2 && len(restB) == 2 && restA[0] == restB[1] && restA[1] == restB[0] {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}

// difference strips what two words share at either end.
func difference(a, b string) (restA, restB string) {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}

// Nearest returns the choice that word most likely stands for, or nothing if none is close.
func Nearest(word string, choices []string) string {
	best, limit := "", max(len(word)/3, 1)+1
	for _, choice := range choices {
		if distance := Distance(Fold(word), Fold(choice)); distance < limit {
			best, limit = choice, distance
		}
	}
	return best
}

// Suggest is the end of a message about an unknown word: the nearest choice, or else all of them.
func Suggest(word string, choices []string) string {
	if nearest := Nearest(word, choices); nearest != "" {
		return `did you mean "` + nearest + `"?`
	}
	return "use " + Join(choices, "or")
}

// Join writes words as a list in a sentence.
func Join(words []string, conjunction string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " " + conjunction + " " + words[len(words)-1]
}

// Typo reports whether two different names were likely meant to be the same.
// Names that look like siblings, such as team-a and team-b or gpu and cpu, were not.
func Typo(a, b string) bool {
	if a == b || len(a) > len(b)+4 || len(b) > len(a)+4 {
		return false
	}
	if Fold(a) == Fold(b) {
		return true
	}
	wordA, wordB := differingWords(strings.ToLower(a), strings.ToLower(b))
	restA, restB := difference(wordA, wordB)
	if strings.ContainsAny(restA+restB, "0123456789") {
		return false
	}
	switch length := max(len(wordA), len(wordB)); {
	case length >= 9:
		return Distance(wordA, wordB) <= 2
	case length == 4:
		// In so short a word another letter makes another word: only a slip of order or length counts.
		return Distance(wordA, wordB) == 1 && (len(restA) != 1 || len(restB) != 1)
	default:
		return length > 4 && Distance(wordA, wordB) == 1
	}
}

// differingWords drops the words that two names share at either end.
func differingWords(a, b string) (restA, restB string) {
	separator := func(r rune) bool { return strings.ContainsRune("-_./", r) }
	wordsA, wordsB := strings.FieldsFunc(a, separator), strings.FieldsFunc(b, separator)
	for len(wordsA) > 0 && len(wordsB) > 0 && wordsA[0] == wordsB[0] {
		wordsA, wordsB = wordsA[1:], wordsB[1:]
	}
	for len(wordsA) > 0 && len(wordsB) > 0 && wordsA[len(wordsA)-1] == wordsB[len(wordsB)-1] {
		wordsA, wordsB = wordsA[:len(wordsA)-1], wordsB[:len(wordsB)-1]
	}
	return strings.Join(wordsA, ""), strings.Join(wordsB, "")
}

// Count writes a number with its noun.
func Count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return strconv.Itoa(number) + " " + noun
}

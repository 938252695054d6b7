package words

import (
	"slices"
	"strings"
)

// cipherHeaders start the files that a tool has encrypted whole.
var cipherHeaders = []string{
	"\x00GITCRYPT\x00",
	"$ANSIBLE_VAULT;",
	"age-encryption.org/v1",
	"-----BEGIN AGE ENCRYPTED FILE-----",
	"-----BEGIN PGP MESSAGE-----",
}

// IsCiphertext reports whether a file is encrypted whole, so that nothing in it can be read.
func IsCiphertext(content string) bool {
	return slices.ContainsFunc(cipherHeaders, func(header string) bool { return strings.HasPrefix(content, header) })
}

// IsEncrypted reports whether a file is encrypted whole or, as SOPS does it, value by value.
func IsEncrypted(content string) bool {
	return IsCiphertext(content) || Contains(content, "ENC[AES256_GCM,") && Contains(content, "sops")
}

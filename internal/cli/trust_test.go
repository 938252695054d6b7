package cli

import "testing"

func TestAShellVariableIsReadWithEitherLineEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n"} {
		folder := files{"a.sh": "E=Bogus" + end + "kubectl taint nodes n a=b:$E" + end}.write(t)
		contains(t, execute(folder, "", ".").stdout, `a.sh:1:3: error: effect "Bogus"`)
	}
}

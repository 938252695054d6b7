package words

import "testing"

func TestEachTestDrawsItsLine(t *testing.T) {
	tests := []struct {
		test             func(string) bool
		accepts, refuses string
	}{
		{HasTolerationsKey, "extraTolerations: []", ".Values.tolerations"},
		{MentionsTolerations, ".Values.tolerations", "toleration {"},
		{MentionsToleration, "toleration {", "tolerateAll"},
		{MentionsTolerating, "tolerateAll", "toleraions"},
		{MayMentionToleration, "toleraions", "tools"},
		{MentionsTaint, "nodeTaints", "NODE_TAINTS"},
		{MentionsLowercaseTaint, "--register-with-taints", "nodeTaints"},
		{MentionsTaintInAnyCase, "NODE_TAINTS", "maintainer"},
		{MayMentionTaint, "raints", "labels"},
		{MentionsPlacement, "tolerations", "taints"},
		{MentionsPlacement, "controllerNodeSelector", "selector"},
		{MentionsPlacement, "affinity", "replicas"},
	}
	for _, row := range tests {
		if !row.test(row.accepts) || row.test(row.refuses) {
			t.Errorf("want yes for %q and no for %q", row.accepts, row.refuses)
		}
	}
}

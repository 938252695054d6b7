//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"
)

func claim(version, request string) string {
	return fmt.Sprintf("apiVersion: resource.k8s.io/%s\nkind: ResourceClaim\nmetadata: {name: c}\nspec: {devices: {requests: [{name: r, %s}]}}\n", version, request)
}

func slice(version, device string) string {
	return fmt.Sprintf("apiVersion: resource.k8s.io/%s\nkind: ResourceSlice\nmetadata: {name: s}\n"+
		"spec: {driver: example.com, allNodes: true, pool: {name: p, resourceSliceCount: 1}, devices: [{name: d, %s}]}\n", version, device)
}

// deviceManifests leave out the effect None, which older servers lack.
func deviceManifests() []string {
	const list, taints = "tolerations: [{operator: Exists}]", "taints: [{key: a, effect: NoSchedule}]"
	manifests := []string{
		claim("v1", list+", exactly: {deviceClassName: c}"),
		claim("v1", "firstAvailable: [{name: s, deviceClassName: c, "+list+"}]"),
		claim("v1beta1", "deviceClassName: c, "+list),
		claim("v1beta2", "exactly: {deviceClassName: c, "+list+"}"),
		slice("v1", "basic: {"+taints+"}"),
		slice("v1beta1", "basic: {"+taints+"}"),
		slice("v1beta1", "basic: {}, "+taints),
		"apiVersion: resource.k8s.io/v1\nkind: ResourceClaimTemplate\nmetadata: {name: t}\n" +
			"spec: {spec: {devices: {requests: [{name: r, exactly: {deviceClassName: c, " + list + "}}]}}}\n",
	}
	for _, entries := range []string{
		"{}", "{value: b}", "{key: a, operator: Exists}", "{key: a, operator: Exist}", "{key: a, operator: Exists, value: b}",
		`{key: a, operator: Gt, value: "1"}`, "{key: a b}", "{key: a, value: b c}", "{key: a, value: true}", "{key: a, efect: NoSchedule}",
		"{key: a, effect: NoExecute}", "{key: a, effect: PreferNoSchedule}", "{key: a, effect: NoSchedule, tolerationSeconds: 5}",
		`{key: a, tolerationSeconds: "5"}`, strings.Repeat("{key: a},", 16), strings.Repeat("{key: a},", 17),
	} {
		manifests = append(manifests, claim("v1", "exactly: {deviceClassName: c, tolerations: ["+entries+"]}"))
	}
	for _, entries := range []string{
		"{key: a}", "{effect: NoSchedule}", "{key: a, value: b, effect: NoExecute}", "{key: a, effect: PreferNoSchedule}",
		"{key: a, value: b c, effect: NoSchedule}", "{key: a, effect: NoSchedule, timeAdded: today}",
		strings.Repeat("{key: a, effect: NoSchedule},", 2), strings.Repeat("{key: a, effect: NoSchedule},", 17),
	} {
		manifests = append(manifests, slice("v1", "taints: ["+entries+"]"))
	}
	for _, taint := range []string{"taint: {key: a, effect: NoExecute}", "taint: {key: a, effect: PreferNoSchedule}", taints} {
		manifests = append(manifests, "apiVersion: resource.k8s.io/v1alpha3\nkind: DeviceTaintRule\nmetadata: {name: r}\nspec: {"+taint+"}\n")
	}
	return manifests
}

func TestDevicesAgreeWithTheAPIServer(t *testing.T) {
	t.Setenv("APISERVER_FLAGS", "--feature-gates=DRADeviceTaints=true --runtime-config=api/all=true")
	s := startCluster(t, "")
	served := s.run("kubectl api-versions; kubectl get --raw /apis/resource.k8s.io/v1alpha3 || true", 0)
	verdicts := map[string]int{}
	for _, manifest := range deviceManifests() {
		version := strings.Fields(manifest)[1]
		if !strings.Contains(served, version+"\n") || strings.Contains(manifest, "DeviceTaintRule") && !strings.Contains(served, "DeviceTaintRule") {
			t.Logf("this server does not have the API of:\n%s", manifest)
			continue
		}
		s.write("device.yaml", manifest)
		const verdict = " >said 2>&1 && echo accepts || echo refuses; cat said"
		server, why, _ := strings.Cut(s.run("kubectl create --dry-run=server -f device.yaml"+verdict, 0), "\n")
		ours, findings, _ := strings.Cut(s.run("kubetaint device.yaml"+verdict, 0), "\n")
		if verdicts[server]++; ours != server {
			t.Errorf("Kubernetes %s and kubetaint %s:\n%s%s%s", server, ours, manifest, why, findings)
		}
	}
	if verdicts["accepts"] < 5 || verdicts["refuses"] < 5 {
		t.Errorf("the server's verdicts are one-sided: %v", verdicts)
	}
}

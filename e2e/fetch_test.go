//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-containerregistry/pkg/registry"
)

const chartPassword = "s3cret"

const fetchValues = `{replicaCount: 2, tolerations: [{key: team, value: red, effect: NoSchedule}], db: {fullnameOverride: orders}}`

const teamNode = `{apiVersion: v1, kind: Node, metadata: {name: red}, spec: {taints: [{key: team, value: red, effect: NoSchedule}]}}`

const fluxRelease = `apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: charts, namespace: default}
spec: {type: %s, url: %q}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: store, namespace: default}
spec:
  chart:
    spec: {chart: app, version: %q, sourceRef: {kind: HelmRepository, name: charts}}
  values: %s
`

// chartServer serves the folder site as a Helm repository, and is an OCI registry under /v2/.
type chartServer struct {
	*httptest.Server
	host     string
	requests atomic.Int64
}

func startChartServer(s *scratch, private bool) *chartServer {
	routes := http.NewServeMux()
	routes.Handle("/", http.FileServer(http.Dir(filepath.Join(s.folder, "site"))))
	routes.Handle("/v2/", registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	server := &chartServer{}
	server.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server.requests.Add(1)
		if _, given, _ := r.BasicAuth(); private && given != chartPassword {
			w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		routes.ServeHTTP(w, r)
	}))
	s.Cleanup(server.Close)
	server.host = server.Listener.Addr().String()
	s.env = append(s.env, "SERVER="+server.host)
	return server
}

// packageCharts packages Helm's starter chart with two subcharts. Each version names its workloads differently.
func packageCharts(t *testing.T) *scratch {
	s := newScratch(t)
	s.env = append(s.env, "PASSWORD="+chartPassword)
	for _, variable := range []string{"KUBETAINT_CACHE", "HELM_CONFIG_HOME", "HELM_CACHE_HOME", "HELM_DATA_HOME", "DOCKER_CONFIG"} {
		s.env = append(s.env, variable+"="+t.TempDir())
	}
	s.env = append(s.env,
		"HELM_REPOSITORY_CONFIG="+filepath.Join(s.folder, "repositories.yaml"),
		"HELM_REGISTRY_CONFIG="+filepath.Join(s.folder, "registry.json"))
	// A file with an entry keeps Helm from using the system's keychain.
	s.write("registry.json", `{"auths": {"unused.invalid": {}}}`)
	s.write("values.yaml", fetchValues)
	s.write("repo/node.yaml", teamNode)
	s.run(`helm create app; helm create app/charts/db; cp -R "$CHECKOUT/examples/charts/shop" app/charts; rm -r app/{,charts/db/}templates/tests
		for major in 1 2; do for minor in 0 1; do
			sed -i.old "s/^nameOverride:.*/nameOverride: v$major$minor/" app/values.yaml
			helm package app --version $major.$minor.0 --destination site
		done; done
		helm repo index site`, 0)
	return s
}

func (s *scratch) declareRelease(address, version string) {
	kind := "default"
	if strings.HasPrefix(address, "oci://") {
		kind = "oci"
	}
	s.write("repo/release.yaml", fmt.Sprintf(fluxRelease, kind, address, version, fetchValues))
}

// placesAsHelm checks that kubetaint sees the workloads that helm template gives, and that those fit which tolerate the node.
func (s *scratch) placesAsHelm(flags, version string) {
	s.Helper()
	var want, got []string
	for _, workload := range workloadsIn(s.run("helm template store site/app-"+version+".tgz --values values.yaml", 0)) {
		name, tolerations, _ := strings.Cut(workload, ";")
		want = append(want, fmt.Sprint(name, " fits: ", strings.Contains(tolerations, "team,,red,NoSchedule")))
	}
	var report struct {
		Placements []struct {
			Object struct{ Kind, Name string }
			Pools  []struct{ Fit string }
		}
		Unseen []struct{ Reason string }
	}
	s.must(json.Unmarshal([]byte(s.run("cd repo; kubetaint place --format json --cluster node.yaml "+flags, 0)), &report))
	for _, placement := range report.Placements {
		fits := len(placement.Pools) == 1 && placement.Pools[0].Fit == "yes"
		got = append(got, fmt.Sprint(placement.Object.Kind, " ", placement.Object.Name, " fits: ", fits))
	}
	slices.Sort(got)
	if len(want) != 3 || !slices.Equal(got, want) || len(report.Unseen) > 0 {
		s.Errorf("kubetaint sees %q and not %q, and helm gives %q", got, report.Unseen, want)
	}
}

const fetchFlags = `--fetch --fetch-from "$SERVER"`

func TestFetchAgreesWithHelm(t *testing.T) {
	const push = `for archive in site/*.tgz; do helm push --plain-http $archive "oci://$SERVER/charts"; done`
	for _, source := range []struct {
		name, address, prepare string
		private                bool
	}{
		{"repository", "http://%s", "true", false},
		{"private repository", "http://%s", `helm repo add team "http://$SERVER" --username me --password "$PASSWORD"`, true},
		{"registry", "oci://%s/charts", push, false},
		{"private registry", "oci://%s/charts", `helm registry login --plain-http "$SERVER" -u me -p "$PASSWORD"; ` + push, true},
	} {
		t.Run(source.name, func(t *testing.T) {
			s := packageCharts(t)
			server := startChartServer(s, source.private)
			address := fmt.Sprintf(source.address, server.host)
			s.declareRelease(address, "1.x")
			if source.private {
				s.run("cd repo; kubetaint "+fetchFlags, 0, "not checked", "401 Unauthorized")
			}
			s.run(source.prepare, 0)

			before := server.requests.Load()
			s.run("cd repo; kubetaint", 0, "--fetch")
			s.run("cd repo; kubetaint --fetch --fetch-from 127.0.0.1:1", 0, "--fetch-from does not allow "+server.host)
			if server.requests.Load() != before {
				t.Error("the server was asked without leave")
			}

			s.placesAsHelm(fetchFlags, "1.1.0")
			s.declareRelease(address, "2.0.0")
			s.placesAsHelm(fetchFlags, "2.0.0")

			before = server.requests.Load()
			s.placesAsHelm(fetchFlags, "2.0.0")
			s.declareRelease(address, "1.x")
			s.placesAsHelm("", "1.1.0")
			if server.requests.Load() != before {
				t.Error("the server was asked for what is in the cache")
			}
		})
	}
}

func TestFetchUsesTheProxy(t *testing.T) {
	s := packageCharts(t)
	proxy, origin := startChartServer(s, false), startChartServer(s, false)
	// Go bypasses the proxy for 127.0.0.1 and localhost, and not for this other name of loopback.
	host := strings.Replace(origin.host, "127.0.0.1", "charts.localhost", 1)
	s.env = append(s.env, "HTTP_PROXY="+proxy.URL, "NO_PROXY=", "no_proxy=")
	s.declareRelease("http://"+host, "1.0.0")
	s.placesAsHelm("--fetch --fetch-from "+host, "1.0.0")
	if proxy.requests.Load() == 0 || origin.requests.Load() > 0 {
		t.Error("the proxy was bypassed")
	}
}

package helm

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	helmchart "github.com/kubetaint/kubetaint/loader/internal/helm/chart"

	"helm.sh/helm/v3/pkg/chart/loader"
	"helm.sh/helm/v3/pkg/ignore"

	"github.com/kubetaint/kubetaint/internal/model"
	"github.com/kubetaint/kubetaint/internal/tree"
	"github.com/kubetaint/kubetaint/internal/vfs"
)

// file is one file of a chart.
type file struct {
	// name is the path from the chart's top, with forward slashes.
	name   string
	data   []byte
	source *model.Source

	decoded  *tree.Text
	prepared []byte
	toMark   []keyToMark
}

func (f *file) text() *tree.Text {
	if f.decoded == nil {
		f.decoded = tree.DecodeText(f.data, f.source)
	}
	return f.decoded
}

// lineLike returns the template's line that a rendered line most likely came from.
func (f *file) lineLike(rendered string) model.Span {
	text := f.text()
	key, _, _ := strings.Cut(strings.TrimSpace(rendered), ":")
	for _, wanted := range []string{strings.TrimSpace(rendered), key + ":", "kind:"} {
		if offset := strings.Index(text.Content, wanted); offset >= 0 && len(wanted) > 2 {
			return text.LineSpan(text.LineAt(offset)).Near("")
		}
	}
	return text.LineSpan(1).Near("")
}

// readChart returns the files of a folder or an archive. Helm's own folder loader would follow any symlink.
func readChart(fsys vfs.FS, chart string) ([]*file, error) {
	if !fsys.IsFolder(chart) {
		data, resolved, err := fsys.Read(chart)
		if err != nil {
			return nil, err
		}
		return unpack(&file{data: data, source: &model.Source{File: resolved}})
	}
	reader := folderReader{fsys: fsys, rules: ignore.Empty()}
	if data, _, err := fsys.Read(filepath.Join(chart, ignore.HelmIgnore)); err == nil {
		if reader.rules, err = ignore.Parse(bytes.NewReader(data)); err != nil {
			return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
		}
	}
	reader.rules.AddDefaults()
	err := reader.read([]string{chart}, "")
	return reader.files, err
}

type folderReader struct {
	fsys  vfs.FS
	rules *ignore.Rules
	files []*file
}

// read takes the last of a chain of resolved folders; the chain shows a symlink that loops.
func (r *folderReader) read(chain []string, prefix string) error {
	folder := chain[len(chain)-1]
	entries, err := r.fsys.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, item := range entries {
		name, resolved := path.Join(prefix, item.Name()), filepath.Join(folder, item.Name())
		if item.Type()&fs.ModeSymlink != 0 {
			resolved, err = r.fsys.Resolve(resolved)
		}
		var info fs.FileInfo
		if err == nil {
			info, err = r.fsys.Stat(resolved)
		}
		switch {
		case err != nil, item.Name() == ".git", r.rules.Ignore(name, info), slices.Contains(chain, resolved):
		case info.IsDir():
			err = r.read(append(chain, resolved), name)
		case info.Mode().IsRegular():
			var data []byte
			if data, err = r.fsys.ReadResolved(resolved); err == nil {
				r.files = append(r.files, &file{name: name, data: data, source: &model.Source{File: resolved}})
			}
		}
		// A README that links elsewhere is no loss.
		if top, _, _ := strings.Cut(name, "/"); err != nil && slices.Contains([]string{"Chart.yaml", "values.yaml", "templates", "charts"}, top) {
			if _, described := errors.AsType[*tree.Error](err); described {
				return err
			}
			return &tree.Error{Span: helmchart.Anchor(r.fsys, chain[0]), Message: name + ": " + model.Reason(err).Error(), Limit: errors.Is(err, vfs.ErrTooLarge)}
		}
		err = nil
	}
	return nil
}

// unpack returns the files of an archive, within Helm's own limits on size.
func unpack(archive *file) ([]*file, error) {
	members, err := loader.LoadArchiveFiles(bytes.NewReader(archive.data))
	if err != nil {
		fault := &tree.Error{Span: model.FileStart(archive.source.File).Near(""), Message: "it is not a chart archive: " + err.Error()}
		if strings.Contains(err.Error(), "larger than the maximum") {
			fault.Limit = true
			fault.Message = fmt.Sprintf("it unpacks past the limit of %d MiB, or %d MiB for one file",
				loader.MaxDecompressedChartSize>>20, loader.MaxDecompressedFileSize>>20)
		}
		return nil, fault
	}
	files := make([]*file, len(members))
	for i, member := range members {
		origin := *archive.source
		origin.Member, origin.Approximate = path.Join(origin.Member, member.Name), true
		files[i] = &file{name: member.Name, data: member.Data, source: &origin}
	}
	return files, nil
}

package plan

import "slices"

// settleRoles makes a base of what nobody deploys as it stands: a folder that is only ever patched, and what
// only bases ask for.
func (p *Plan) settleRoles(requests []Request) {
	patched, plain := map[string]bool{}, map[string]bool{}
	for _, request := range requests {
		switch target := request.Target.(type) {
		case *Folder:
			if asker := p.parts[request.Asker]; request.Partial {
				patched[target.Path] = true
			} else if asker != nil && asker.IsDeployed() {
				plain[target.Path] = true
			}
		case *Overlay:
			if target.Virtual != nil {
				for _, included := range target.Files {
					patched[included.Folder()] = true
				}
			}
		}
	}
	for _, part := range p.Renders {
		overlay := part.Overlay()
		if overlay != nil && overlay.Virtual == nil && patched[overlay.Folder()] && !plain[overlay.Folder()] {
			part.Role = Base
		}
	}
	for changed := true; changed; {
		changed = false
		for _, part := range p.Renders {
			if part.Role == Deployed && len(part.askers) > 0 && !slices.ContainsFunc(part.askers, (*Part).IsDeployed) {
				part.Role, changed = Base, true
			}
		}
	}
}

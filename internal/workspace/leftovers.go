package workspace

import "autofixd/internal/vcs"

// Byproducts is what setup, and the commands that ran in Base, have left so far.
func (p *Prepared) Byproducts() vcs.Byproducts { return p.record.Byproducts }

package checkpoint

func (r *Repo) open(bool) (func(), error) { return r.store.use() }

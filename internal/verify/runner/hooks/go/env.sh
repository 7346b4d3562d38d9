shim go

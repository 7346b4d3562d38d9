shim node

// AssemblyScript's address type, which assembly/protocol.ts names.
type usize = number;

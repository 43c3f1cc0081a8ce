"""What the pages show. A spec is a frozen request whose `compute()` gives arrays, and the store caches those."""

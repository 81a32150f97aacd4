"""G-buffer layouts: reading them from TOML, checking them and describing them."""

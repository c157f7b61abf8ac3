"""The Design workspace: everything a design file says, without the TOML."""

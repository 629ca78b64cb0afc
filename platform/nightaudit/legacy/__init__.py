"""The export of a system that a property has left. The models in legacy_merge join it to the current one."""

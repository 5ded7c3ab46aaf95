from components.state.link import in_newer_run  # noqa: F401  # SHIM

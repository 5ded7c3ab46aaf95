def register(*_: object) -> None:  # SHIM
    pass

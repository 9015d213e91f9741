"""The web app and the HTTP API: they parse, call `project` and render."""

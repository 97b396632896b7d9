"""Models, and the core's parts wired into engines."""

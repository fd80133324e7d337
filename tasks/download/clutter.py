"""Files that systems and tools leave beside data."""

CLUTTER = {"__macosx", "thumbs.db", "desktop.ini", "__pycache__"}


def is_clutter(name: str) -> bool:
    return name.startswith(".") or name.lower() in CLUTTER

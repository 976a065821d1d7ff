"""Keep the browser's copy of the work up to date, by sending only what has changed."""


class Mirror:
    """Named texts, with the version at which each last changed.

    An answer may never arrive, so a change is sent again until the browser says that it has that version.
    """

    def __init__(self) -> None:
        self.version = 0
        self._entries: dict[str, str] = {}
        self._changed_at: dict[str, int] = {}

    def start_from(self, entries: dict[str, str]) -> None:
        """The browser has exactly these."""
        self._entries, self._changed_at = entries, {}

    def changes(self, entries: dict[str, str], confirmed: int) -> dict[str, str | None]:
        """What turns the browser's version ``confirmed`` into these entries. None deletes one."""
        if changed := [
            name for name in entries.keys() | self._entries.keys() if entries.get(name) != self._entries.get(name)
        ]:
            self.version += 1
            self._changed_at |= dict.fromkeys(changed, self.version)
        self._entries = entries
        self._changed_at = {name: version for name, version in self._changed_at.items() if version > confirmed}
        return {name: entries.get(name) for name in self._changed_at}

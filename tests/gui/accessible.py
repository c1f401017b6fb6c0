"""The accessibility tree, as a screen reader gets it over D-Bus. Nothing is cached."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from gi.repository import Gio, GLib

_PREFIX = "org.a11y.atspi."
_WINDOW_COORDINATES = 1
_TIMEOUT_MS = 120_000


class Gone(Exception):
    """The widget was destroyed while it was being read."""


class State(IntEnum):
    BUSY = 3
    CHECKED = 4
    EXPANDED = 10
    FOCUSED = 12
    SELECTED = 23
    SENSITIVE = 24


@dataclass(frozen=True)
class Node:
    bus: Gio.DBusConnection
    owner: str
    path: str

    @classmethod
    def desktop(cls, bus: Gio.DBusConnection) -> "Node":
        return cls(bus, _PREFIX + "Registry", "/org/a11y/atspi/accessible/root")

    def _call(self, interface: str, method: str, arguments: GLib.Variant | None = None) -> Any:
        try:
            reply = self.bus.call_sync(self.owner, self.path, interface, method, arguments, None,
                                       Gio.DBusCallFlags.NONE, _TIMEOUT_MS)  # fmt: skip
        except GLib.Error as error:
            raise Gone(error.message) from error
        return reply.unpack()[0]

    def _property(self, name: str) -> Any:
        return self._call("org.freedesktop.DBus.Properties", "Get", GLib.Variant("(ss)", (_PREFIX + "Accessible", name)))

    @property
    def name(self) -> str:
        return self._property("Name")

    @property
    def description(self) -> str:
        return self._property("Description")

    @property
    def role(self) -> str:
        return self._call(_PREFIX + "Accessible", "GetRoleName")

    @property
    def parent(self) -> "Node":
        return Node(self.bus, *self._property("Parent"))

    @property
    def children(self) -> list["Node"]:
        return [Node(self.bus, *child) for child in self._call(_PREFIX + "Accessible", "GetChildren")]

    @property
    def box(self) -> tuple[int, int, int, int]:
        """x, y, width and height, in its window."""
        return self._call(_PREFIX + "Component", "GetExtents", GLib.Variant("(u)", (_WINDOW_COORDINATES,)))

    @property
    def text(self) -> str:
        return self._call(_PREFIX + "Text", "GetText", GLib.Variant("(ii)", (0, -1)))

    def has(self, state: State) -> bool:
        return bool(self._call(_PREFIX + "Accessible", "GetState")[0] >> state & 1)

    def find_all(self, role: str, name: str | None = None) -> Iterator["Node"]:
        """In the order of the tree. Tables and charts are entered only to find their own parts."""
        for child in self.children:
            child_role = child.role
            if child_role == role and name in (None, child.name):
                yield child
            elif child_role not in ("grid", "tree") or role in ("column header", "tree item", "menu item"):
                yield from child.find_all(role, name)

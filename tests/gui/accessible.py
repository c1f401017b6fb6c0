"""The accessibility tree, as a screen reader gets it over D-Bus. Nothing is cached."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from gi.repository import Gio, GLib

_PREFIX = "org.a11y.atspi."
_PROPERTIES = "org.freedesktop.DBus.Properties"
_WINDOW_COORDINATES = 1
_TIMEOUT_MS = 120_000

# The roles that are looked for inside widgets of these roles.
_PARTS = {
    "grid": ["column header", "menu"],
    "button": ["menu"],
    **dict.fromkeys(["tree", "label", "checkbox", "list item", "scroll bar", "menu item", "grid cell", "tab"], []),
}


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
        return self._call(_PROPERTIES, "Get", GLib.Variant("(ss)", (_PREFIX + "Accessible", name)))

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
    def children(self) -> list["Node"]:
        return [Node(self.bus, *child) for child in self._call(_PREFIX + "Accessible", "GetChildren")]

    @property
    def box(self) -> tuple[int, int, int, int]:
        """x, y, width and height, in its window."""
        return self._call(_PREFIX + "Component", "GetExtents", GLib.Variant("(u)", (_WINDOW_COORDINATES,)))

    @property
    def text(self) -> str:
        return self._call(_PREFIX + "Text", "GetText", GLib.Variant("(ii)", (0, -1)))

    @property
    def fraction(self) -> float:
        """How far a scroll bar has gone through its content."""
        values = self.children[0]._call(_PROPERTIES, "GetAll", GLib.Variant("(s)", (_PREFIX + "Value",)))
        return values["CurrentValue"] / max(values["MaximumValue"], 1)

    def has(self, state: State) -> bool:
        return bool(self._call(_PREFIX + "Accessible", "GetState")[0] >> state & 1)

    def find_all(self, role: str, name: str | None = None) -> list["Node"]:
        """In the order of the tree. Widgets are entered only where they can have such a part."""
        found, level = [], [((), self)]
        while level:
            families = _ask_all([node for _, node in level], "GetChildren")
            level = [((*place, index), Node(self.bus, *child))
                     for (place, _), children in zip(level, families) for index, child in enumerate(children)]  # fmt: skip
            roles = _ask_all([node for _, node in level], "GetRoleName")
            found += [entry for entry, its_role in zip(level, roles) if its_role == role]
            level = [entry for entry, its_role in zip(level, roles) if role in _PARTS.get(its_role, [role])]
        nodes = [node for _, node in sorted(found, key=lambda entry: entry[0])]
        return [node for node, its_name in zip(nodes, names(nodes)) if name in (None, its_name)]


def names(nodes: list[Node]) -> list[str]:
    return _call_all(nodes, _PROPERTIES, "Get", GLib.Variant("(ss)", (_PREFIX + "Accessible", "Name")))


def _ask_all(nodes: list[Node], method: str) -> list[Any]:
    return _call_all(nodes, _PREFIX + "Accessible", method, None)


def _call_all(nodes: list[Node], interface: str, method: str, arguments: GLib.Variant | None) -> list[Any]:
    """Sends every call before it reads a reply: on a busy machine each round trip is slow."""
    results: dict[int, Gio.AsyncResult] = {}
    for index, node in enumerate(nodes):
        node.bus.call(node.owner, node.path, interface, method, arguments, None, Gio.DBusCallFlags.NONE, _TIMEOUT_MS,
                      None, lambda _bus, result, index: results.update({index: result}), index)  # fmt: skip
    while len(results) < len(nodes):
        GLib.MainContext.default().iteration(True)
    try:
        return [node.bus.call_finish(results[index]).get_child_value(0).unpack() for index, node in enumerate(nodes)]
    except GLib.Error as error:
        raise Gone(error.message) from error

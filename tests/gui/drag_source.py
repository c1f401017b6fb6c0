"""drag_source.py PATH: a window to drag the path from, as from a file manager. Its title tells how far it got."""

import sys

import gi

gi.require_version("Gtk", "4.0")
gi.require_version("Gdk", "4.0")
from gi.repository import Gdk, Gio, GLib, Gtk  # noqa: E402


def began(_source, drag):
    window.set_title("Dragging")
    drag.connect("notify::selected-action", lambda *_: drag.get_selected_action() and window.set_title("Accepted"))


uris = GLib.Bytes.new(f"{Gio.File.new_for_path(sys.argv[1]).get_uri()}\r\n".encode())
source = Gtk.DragSource(actions=Gdk.DragAction.COPY, content=Gdk.ContentProvider.new_for_bytes("text/uri-list", uris))
source.connect("drag-begin", began)
window = Gtk.Window(title="Drag source", default_width=400, default_height=300, resizable=False, decorated=False)
window.add_controller(source)
window.present()
GLib.MainLoop().run()

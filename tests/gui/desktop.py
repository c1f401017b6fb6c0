"""A private desktop: an X server, a window manager, and a bus that carries the accessibility tree."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from gi.repository import Gio
from support import run, scratch_dir, started, wait_until

WIDTH, HEIGHT = 1280, 800
REGISTRY = "/usr/libexec/at-spi2-registryd"

# With no service directories, nothing else of the user's desktop is started.
_BUS_CONFIG = """<busconfig>
  <listen>unix:dir={directory}</listen>
  <policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/></policy>
  <limit name="max_replies_per_connection">10000</limit>
</busconfig>"""

# With its usual mouse bindings Openbox grabs and replays every click, and under load loses the second of a double click.
_OPENBOX_CONFIG = """<openbox_config xmlns="http://openbox.org/3.4/rc">
  <mouse/>
  <applications><application type="normal" title="*Thread Analyzer"><maximized>yes</maximized></application></applications>
</openbox_config>"""


@dataclass
class Desktop:
    env: dict[str, str]
    bus: Gio.DBusConnection

    def xdotool(self, *words: object, status: int | None = 0) -> str:
        return run("xdotool", *words, env=self.env, status=status).stdout.strip()

    def clipboard(self) -> str:
        return run("xclip", "-out", "-selection", "clipboard", env=self.env).stdout

    def screenshot(self, path: os.PathLike[str] | str) -> None:
        run("import", "-window", "root", path, env=self.env)


@contextmanager
def _service(*command: object, env: dict[str, str] | None = None) -> Iterator[subprocess.Popen[str]]:
    """Ends with SIGTERM, so that the program removes its sockets."""
    with started(*command, env=env, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.terminate()
            process.wait()


@contextmanager
def open_desktop() -> Iterator[Desktop]:
    home = scratch_dir()
    (home / "bus.conf").write_text(_BUS_CONFIG.format(directory=home))
    (home / "openbox.xml").write_text(_OPENBOX_CONFIG)
    with ExitStack() as services:
        server = services.enter_context(
            _service("Xvfb", "-displayfd", 1, "-nolisten", "tcp", "-noreset", "-screen", 0, f"{WIDTH}x{HEIGHT}x24"))
        daemon = services.enter_context(_service("dbus-daemon", f"--config-file={home}/bus.conf", "--print-address"))
        address = daemon.stdout.readline().strip()
        env = {
            "DISPLAY": ":" + server.stdout.readline().strip(),
            "DBUS_SESSION_BUS_ADDRESS": address,
            "AT_SPI_BUS_ADDRESS": address,
            "GDK_BACKEND": "x11",
            "GSETTINGS_BACKEND": "memory",
            "GIO_USE_VFS": "local",
            "ADW_DISABLE_PORTAL": "1",
            **{name: str(home) for name in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")},
        }
        (home / "gtk-4.0").mkdir()
        (home / "gtk-4.0" / "settings.ini").write_text(
            "[Settings]\ngtk-enable-animations=false\ngtk-font-name=Cantarell 11\ngtk-cursor-blink=false\n"
            "gtk-hint-font-metrics=true\ngtk-decoration-layout=:close\n")
        # Without a compositor GTK draws a frame, which the accessibility tree leaves out of its coordinates.
        (home / "gtk-4.0" / "gtk.css").write_text(
            "window.solid-csd { padding: 0; box-shadow: none; outline: 1px solid #8888; outline-offset: -1px; }")
        services.enter_context(
            _service("openbox", "--config-file", home / "openbox.xml", "--startup", f"touch {home}/ready", env=env))
        services.enter_context(_service(REGISTRY, env=env))

        flags = Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT | Gio.DBusConnectionFlags.MESSAGE_BUS_CONNECTION
        desktop = Desktop(env, Gio.DBusConnection.new_for_address_sync(address, flags))
        wait_until((home / "ready").exists)
        wait_until(lambda: "org.a11y.atspi.Registry" in _bus_names(desktop.bus))
        yield desktop


def _bus_names(bus: Gio.DBusConnection) -> list[str]:
    name = "org.freedesktop.DBus"
    return bus.call_sync(name, "/", name, "ListNames", None, None, Gio.DBusCallFlags.NONE, -1).unpack()[0]

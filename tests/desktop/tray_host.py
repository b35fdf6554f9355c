"""Plays the desktop's tray: it takes a StatusNotifierItem's registration, and reads and clicks its menu."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

from jeepney import DBusAddress, HeaderFields, MessageType, Properties, new_method_call, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection
from jeepney.wrappers import unwrap_msg
from world import wait_for

WATCHER = "org.kde.StatusNotifierWatcher"
ITEM = "org.kde.StatusNotifierItem"


class TrayHost:
    def __init__(self, address: str) -> None:
        self.items: list[str] = []
        self.closing = threading.Event()
        self.server, self.client = open_dbus_connection(address), open_dbus_connection(address)
        self.server.send_and_get_reply(message_bus.RequestName(WATCHER))
        self.thread = threading.Thread(target=self.serve)
        self.thread.start()

    def serve(self) -> None:
        while not self.closing.is_set():
            with contextlib.suppress(TimeoutError):
                message = self.server.receive(timeout=0.2)
                if message.header.message_type == MessageType.method_call:
                    self.server.send(self.answer(message))

    def answer(self, message: Any) -> Any:
        match message.header.fields[HeaderFields.member]:
            case "RegisterStatusNotifierItem":
                self.items.append(message.header.fields[HeaderFields.sender])
            case "Get":
                return new_method_return(message, "v", (("b", True),))
            case "GetAll":
                return new_method_return(message, "a{sv}", ({"IsStatusNotifierHostRegistered": ("b", True)},))
        return new_method_return(message)

    def call(self, message: Any) -> Any:
        return unwrap_msg(self.client.send_and_get_reply(message, timeout=60))

    def item(self) -> Any:
        return DBusAddress("/StatusNotifierItem", wait_for(lambda: self.items)[-1], ITEM)

    def get(self, name: str) -> Any:
        return self.call(Properties(self.item()).get(name))[0][1]

    def call_menu(self, method: str, signature: str, *arguments: Any) -> Any:
        menu = DBusAddress(self.get("Menu"), self.items[-1], "com.canonical.dbusmenu")
        return self.call(new_method_call(menu, method, signature, arguments))

    def menu(self) -> dict[str, dict[str, Any]]:
        """Each entry's properties and `id` by its label, in order, with submenus flattened."""

        def walk(node: Any) -> Iterator[dict[str, Any]]:
            yield {"id": node[0]} | {name: value for name, (_, value) in node[1].items()}
            for _, child in node[2]:
                yield from walk(child)

        _, root = self.call_menu("GetLayout", "iias", 0, -1, [])
        return {entry["label"]: entry for entry in walk(root) if entry.get("label")}

    def status(self) -> str:
        return list(self.menu())[1]

    def choose(self, label: str) -> None:
        entry = wait_for(lambda: (found := self.menu().get(label)) and found.get("enabled", True) and found)
        self.call_menu("Event", "isvu", entry["id"], "clicked", ("s", ""), 0)

    def click_icon(self) -> None:
        self.call(new_method_call(self.item(), "Activate", "ii", (0, 0)))

    def close(self) -> None:
        self.closing.set()
        self.thread.join()
        self.server.close()
        self.client.close()

"""Deliver all the updates of one change as one message.

Each widget sends its own, and the browser paints half-finished frames between them. Together they
arrive in about half the time, and are painted at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from anywidget import AnyWidget

_collector: ContextVar[Courier | None] = ContextVar("collector", default=None)


class Courier(AnyWidget):
    """It has no view. Until a browser says that it can unpack, widgets send as usual."""

    _esm = """
    export default {
      async initialize({ model }) {
        const find = (id) => model.widget_manager?.get_model(id);
        if (!(await find(model.get("layout")?.model_id))?._handle_comm_msg) return;
        model.on("msg:custom", (updates, allBuffers) => {
          let next = 0;
          for (const [id, data, count] of updates) {
            const buffers = allBuffers.slice(next, (next += count));
            find(id).then((widget) => widget._handle_comm_msg({ content: { data }, buffers }));
          }
        });
        model.send("ready");
      },
    };
    """

    def __init__(self, **traits: Any) -> None:
        super().__init__(**traits)
        self.ready = False
        self._updates: list[tuple[str, Any, int]] = []
        self._buffers: list[Any] = []
        self.on_msg(lambda *_: setattr(self, "ready", True))

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """Hold back what enrolled widgets send within this, and then deliver it."""
        token = _collector.set(self if self.ready else None)
        try:
            yield
        finally:
            _collector.reset(token)
            self._deliver()

    def _deliver(self) -> None:
        updates, buffers, self._updates, self._buffers = self._updates, self._buffers, [], []
        if updates:
            self.send(updates, buffers)


def enrol(widget: Any) -> None:
    """Let a collecting courier take the messages of `widget`."""
    send_now, address = widget.comm.send, widget.model_id

    def send(data: Any, buffers: list[Any] | None = None) -> None:
        if (courier := _collector.get()) is None:
            send_now(data=data, buffers=buffers)
        else:
            courier._updates.append((address, data, len(buffers or ())))
            courier._buffers += buffers or ()

    widget.comm.send = send


def deliver_now() -> None:
    """Send what is held back, as a widget that it may mention is about to close."""
    if (courier := _collector.get()) is not None:
        courier._deliver()

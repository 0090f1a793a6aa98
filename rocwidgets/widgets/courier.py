"""Deliver all the updates of one change as one message.

Each widget sends its own, and the browser paints half-finished frames between them. Together they
arrive in about half the time, and are painted at once.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any
from weakref import WeakSet

from anywidget import AnyWidget

_collector: ContextVar[Courier | None] = ContextVar("collector", default=None)


class Courier(AnyWidget):
    """It has no view. Until a browser says that it can unpack, widgets send as usual.

    The messages travel on the channel of its `layout`: on a busy machine anywidget gives up on a
    model after two seconds, and from then on drops what is sent to it.
    """

    _esm = """
    export default {
      initialize({ model }) {
        const channel = model.get("layout"), manager = channel.widget_manager;
        if (!manager?.get_model || !channel._handle_comm_msg) return;
        channel.on("msg:custom", (updates, allBuffers) => {
          let next = 0;
          for (const [id, data, count] of updates) {
            const message = { content: { data }, buffers: allBuffers.slice(next, (next += count)) };
            manager.get_model(id).then((widget) => widget._handle_comm_msg(message));
          }
        });
        channel.send("ready");
      },
    };
    """

    def __init__(self) -> None:
        super().__init__()
        self.ready = False
        self._updates: list[tuple[str, Any, int]] = []
        self._buffers: list[Any] = []
        self._served: WeakSet[Any] = WeakSet()
        self.layout.on_msg(self._greet)

    def _greet(self, *_: Any) -> None:
        self.ready = True
        # A page that was reloaded may have missed a delivery while it was starting.
        for widget in list(self._served):
            widget.send_state()

    def close(self) -> None:
        if self.comm is not None:
            super().close()
            self.layout.close()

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
            self.layout.send(updates, buffers)


def enrol(widget: Any) -> None:
    """Let a collecting courier take the messages of `widget`."""
    send_now, address = widget.comm.send, widget.model_id

    def send(data: Any, buffers: list[Any] | None = None) -> None:
        if (courier := _collector.get()) is None:
            send_now(data=data, buffers=buffers)
        else:
            courier._updates.append((address, data, len(buffers or ())))
            courier._served.add(widget)
            courier._buffers += buffers or ()

    widget.comm.send = send


def deliver_now() -> None:
    """Send what is held back, as a widget that it may mention is about to close."""
    if (courier := _collector.get()) is not None:
        courier._deliver()

"""Send all the updates of one change as one message, which halves the time to paint.

This takes two private interfaces: a widget's `comm.send`, and `_handle_comm_msg` in the browser.
So widgets send as usual until a probe has come back that way, and again once a batch has failed.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple
from weakref import WeakSet

from ipywidgets import Layout, Widget
from traitlets import Bytes

from rocwidgets.widgets.script_widget import ScriptWidget

_collector: ContextVar[MessageBatcher | None] = ContextVar("collector", default=None)


class _Update(NamedTuple):
    """One widget's message in a batch. The browser receives it as a list."""

    model_id: str
    data: dict[str, Any]
    buffer_count: int


class _Channel(Layout):
    """The widget that carries batches. A batch that lengthens `probe` shows that they arrive."""

    probe = Bytes(b".").tag(sync=True)


class MessageBatcher(ScriptWidget):
    """A widget without a view, which sends batches and has the browser unpack them.

    `status` is "closed" until the browser reports "opened", and then "proven" or "failed".
    """

    _esm = """
    export default {
      initialize({ model }) {
        const channel = model.get("layout"), probe = () => channel.get("probe").byteLength;
        channel.on("msg:custom", async (updates, unread = []) => {
          const before = probe(), buffers = [...unread];
          try {
            await Promise.all(updates.map(async ([id, data, count]) => {
              const message = { content: { data }, buffers: buffers.splice(0, count) };
              await (await channel.widget_manager.get_model(id))._handle_comm_msg(message);
            }));
            if (probe() > before) channel.send("proven");
          } catch {
            channel.send("failed");
          }
        });
        channel.send("opened");
      },
    };
    """

    def __init__(self) -> None:
        super().__init__(layout=_Channel())
        self.status = "closed"
        self._updates: list[_Update] = []
        self._buffers: list[Any] = []
        self._batched_widgets: WeakSet[Widget] = WeakSet()
        self.layout.on_msg(self._receive_status)
        allow_batching(self.layout)

    def _receive_status(self, _channel: Widget, status: str, _buffers: object) -> None:
        if self.status == "failed":
            return
        self.status = status
        if status != "proven":  # A page that failed, or was reloading, may have missed a batch.
            for widget in list(self._batched_widgets):
                widget.send_state()
        if status == "opened":
            with self.batch(probing=True):
                self.layout.probe += b"."

    def close(self) -> None:
        if self.comm is not None:
            super().close()
            self.layout.close()

    @contextmanager
    def batch(self, *, probing: bool = False) -> Iterator[None]:
        """Hold back what widgets that allow it send within this, and then send it all."""
        can_batch = probing or self.status == "proven"
        token = _collector.set(self if can_batch else None)
        try:
            yield
        finally:
            flush_batch()
            _collector.reset(token)


def allow_batching(widget: Widget) -> None:
    """Let a batch take the messages of `widget`."""
    send_now = widget.comm.send
    model_id = widget.model_id

    def send(data: dict[str, Any], buffers: list[Any] | None = None) -> None:
        batcher = _collector.get()
        if batcher is None:
            send_now(data=data, buffers=buffers)
        else:
            batcher._updates.append(_Update(model_id, data, len(buffers or ())))
            batcher._batched_widgets.add(widget)
            batcher._buffers += buffers or ()

    widget.comm.send = send


def flush_batch() -> None:
    """Send what is held back. Do so before closing a widget that it may mention."""
    batcher = _collector.get()
    if batcher is None or not batcher._updates:
        return
    updates = batcher._updates
    buffers = batcher._buffers
    batcher._updates = []
    batcher._buffers = []
    token = _collector.set(None)  # The batch itself must not be held back.
    batcher.layout.send(updates, buffers)
    _collector.reset(token)

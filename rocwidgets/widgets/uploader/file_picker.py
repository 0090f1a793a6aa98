"""A button that uploads one file.

ipywidgets' own sends a file as one message, and Jupyter drops a message over 10 MB without a word.
This one states the size first, and then sends the pieces that the kernel asks for.
"""

from collections.abc import Callable
from typing import Any

from rocwidgets.sources.problems import MAX_UPLOAD_BYTES
from rocwidgets.widgets.script_widget import ScriptWidget

_PIECE_BYTES = 2_000_000


class FilePicker(ScriptWidget):
    """Calls `act` with each step, `progress(name, share)` on the way and `done(name, content)`."""

    _esm = """
    export default {
      render({ model, el }) {
        el.innerHTML = `<button class="jupyter-button rw-button">Upload a table</button>
          <input type="file" style="display: none"
            accept=".csv,.tsv,.tab,.txt,.gz,.xlsx,.parquet,.json,.jsonl,.ndjson,.sav,.zsav,.dta">`;
        const [button, input] = el.children;
        let file, upload;
        button.onclick = () => input.click();
        input.onchange = () => {
          [file, upload] = [input.files[0], Math.random()];
          input.value = "";  // So that the same file can be chosen again once it is mended.
          if (file) model.send({ upload, name: file.name, size: file.size });
        };
        model.get("layout").on("msg:custom", async (wanted) => {
          if (wanted.upload !== upload) return;
          const piece = await file.slice(wanted.start, wanted.end).arrayBuffer();
          model.send({ upload: wanted.upload }, undefined, [piece]);
        });
      },
    };
    """

    def __init__(
        self,
        act: Callable[[Callable[[], None]], None],
        progress: Callable[[str, float], None],
        done: Callable[[str, bytes], None],
        **traits: Any,
    ) -> None:
        super().__init__(**traits)
        self._progress = progress
        self._done = done
        self._file: dict[str, Any] = {}
        self._content = bytearray()
        self.on_msg(lambda _, message, buffers: act(lambda: self._receive(message, buffers)))

    def _receive(self, message: dict[str, Any], buffers: list[memoryview]) -> None:
        if "name" in message:
            self._forget_upload()
            if message["size"] > MAX_UPLOAD_BYTES:
                raise ValueError(
                    f"{message['name']} has {message['size'] / 1e6:,.0f} MB, and uploads are "
                    f"limited to {MAX_UPLOAD_BYTES / 1e6:,.0f} MB. Keep only the label and score "
                    "columns, or put it beside the notebook and run "
                    f"rw.Uploader({message['name']!r})."
                )
            self._file = message
        elif message["upload"] == self._file.get("upload"):
            self._content += buffers[0]
        else:
            return  # A piece of an upload that a newer one has replaced.
        name = self._file["name"]
        start = len(self._content)
        if start < self._file["size"]:
            self._progress(name, start / self._file["size"])
            end = start + _PIECE_BYTES
            self.layout.send({"upload": message["upload"], "start": start, "end": end})
        else:
            content = bytes(self._content)
            self._forget_upload()
            self._done(name, content)

    def _forget_upload(self) -> None:
        self._file = {}
        self._content = bytearray()

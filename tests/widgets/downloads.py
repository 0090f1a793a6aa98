"""Click a button that downloads or copies, without a browser."""

from unittest.mock import patch


def clicked(explorer, label, panel="save"):
    """The answer that the page would get, and the pieces of the file before it."""
    takeaway = explorer.parts[panel].takeaway
    with patch.object(takeaway.layout, "send") as send:
        takeaway._handle_custom_msg({"label": label, "request": 1}, [])
    *pieces, last = (call.args for call in send.call_args_list)
    return last[0]["answer"], [buffers[0] for _, buffers in pieces]


def downloaded(explorer, label):
    return b"".join(clicked(explorer, label)[1])

const SAID_FOR_MS = 6000;

function element(tag, traits, ...children) {
  const made = Object.assign(document.createElement(tag), traits);
  made.append(...children);
  return made;
}

async function download(answered) {
  const { name, type, pieces } = await answered;
  const href = URL.createObjectURL(new Blob(pieces, { type }));
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return `Downloading ${name}`;
}

async function copy(answered, types) {
  const blob = async (type) => new Blob([(await answered)[type]], { type });
  try {
    const item = new ClipboardItem(Object.fromEntries(types.map((type) => [type, blob(type)])));
    await navigator.clipboard.write([item]);
    return "Copied";
  } catch {
    await answered;
    return "This page may not use the clipboard: select it below, and copy.";
  }
}

export default {
  render({ model, el }) {
    const status = element("p", { className: "rw-note", role: "status" });
    const waiting = new Map();
    let fading;

    function ask(label) {
      const request = Math.random();
      model.send({ request, label });
      return new Promise((resolve, reject) => waiting.set(request, { resolve, reject, pieces: [] }));
    }

    function hear({ request, answer }, buffers) {
      const asked = waiting.get(request);
      if (!asked) return;
      if (!answer) return void asked.pieces.push(buffers[0]);
      waiting.delete(request);
      if (answer.failed) asked.reject();
      else asked.resolve({ ...answer, pieces: asked.pieces });
    }

    function button([label, title, copies]) {
      async function onclick(event) {
        if (event.detail > 1) return; // A double click wants one file.
        clearTimeout(fading);
        status.textContent = "Working…";
        const done = copies.length ? copy(ask(label), copies) : download(ask(label));
        // The kernel shows its own errors, below the panel.
        status.textContent = await done.catch(() => "");
        fading = setTimeout(() => waiting.size || (status.textContent = ""), SAID_FOR_MS);
      }
      const className = "jupyter-widgets jupyter-button rw-button";
      return element("button", { className, title, onclick }, label);
    }

    const rows = model.get("rows").map(([heading, offers]) =>
      element("div", {}, element("b", {}, heading), ...offers.map(button)),
    );
    el.append(element("div", { className: "rw-takeaway" }, ...rows, status));
    const channel = model.get("layout");
    channel.on("msg:custom", hear);
    return () => channel.off("msg:custom", hear);
  },
};

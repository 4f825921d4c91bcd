"""A widget in a bare page, with this process as its kernel. It starts in a second, where Jupyter takes ten."""

from base64 import b64decode, b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.browser.harness import settled

_FOLDER = TemporaryDirectory()
_PAGE = """<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width"><style>
  body { max-width: 1280px; margin: auto; background: var(--jp-layout-color0); }
  @media (prefers-color-scheme: dark) {
    :root { --jp-layout-color0: #141414; --jp-ui-font-color0: #f0f0f0; color-scheme: dark; }
  }
</style><div id="host"></div>"""
_MOUNT = """async ({ esm, css, state, inShadow, twice }) => {
  const listeners = {}, fire = (name, ...args) => listeners[name]?.forEach((each) => each(...args));
  const model = {
    get: (name) => state[name],
    on: (name, listener) => (listeners[name] ??= []).push(listener),
    async send(message, _, buffers = []) {
      const answer = await toKernel(message, buffers.map((each) => new Uint8Array(each).toBase64()));
      Object.assign(state, answer.changed);
      for (const name in answer.changed) fire(`change:${name}`);
      fire("msg:custom", answer.reply, answer.attachments.map((each) => Uint8Array.fromBase64(each)));
    },
  };
  const host = document.getElementById("host");
  const parent = inShadow ? host.attachShadow({ mode: "open" }) : host;
  parent.append(Object.assign(document.createElement("style"), { textContent: css }));
  const module = await import(URL.createObjectURL(new Blob([esm], { type: "text/javascript" })));
  const unanswered = { ...model, on() {}, send() {} };
  const closeFirst = twice && module.default.render({ model: unanswered, el: document.createElement("div") });
  module.default.render({ model, el: parent.appendChild(document.createElement("div")) });
  if (twice) closeFirst();
}"""


def hosted(page, widget, in_shadow=False, twice=False):
    """Draws the widget, in a shadow root if asked, as marimo does. A page can host one widget.

    twice: a first view closes before the kernel has answered it, as in JupyterLab after a reload.
    """
    names = ("_page", "_panel", "_draft", "_specs", "_notice", "_rest_in")
    changed, sent = {}, []
    widget.observe(lambda change: changed.update({change.name: change.new}), names)
    widget.send = lambda reply, attachments: sent.append((reply, attachments))

    def to_kernel(message, buffers):
        changed.clear()
        widget._receive(message, [memoryview(b64decode(each)) for each in buffers])
        reply, attachments = sent.pop()
        return {
            "changed": changed,
            "reply": reply,
            "attachments": [b64encode(x).decode() for x in attachments],
        }

    file = Path(_FOLDER.name, "host.html")
    file.write_text(_PAGE)
    page.expose_function("toKernel", to_kernel)
    page.goto(file.as_uri())
    state = {name: getattr(widget, name) for name in names}
    sources = {"esm": str(widget._esm), "css": str(widget._css)}
    page.evaluate(_MOUNT, sources | {"state": state, "inShadow": in_shadow, "twice": twice})
    return settled(page.locator(".rb.live"))

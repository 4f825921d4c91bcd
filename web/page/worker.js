// Starts Python from the parts that the page hands over, and passes messages between the page and web/browser/host.py.

const PACKAGES = "/lib/site";
const parts = Object.fromEntries(["engine", "python", "libraries", "reliabudget", "shell"].map((name) => [name, Promise.withResolvers()]));
const texts = new Map();
let host;

async function unpack(text) {
  const bytes = Uint8Array.fromBase64?.(text) ?? Uint8Array.from(atob(text), (each) => each.charCodeAt(0));
  const data = new Uint8Array(await new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"))).arrayBuffer());
  let at = data.indexOf(10) + 1;
  const index = JSON.parse(new TextDecoder().decode(data.subarray(0, at)));
  return new Map(index.map(([path, size]) => [path, data.subarray(at, (at += size))]));
}

function importBytes(bytes) {
  return import(URL.createObjectURL(new Blob([bytes], { type: "text/javascript" })));
}

async function startEngine() {
  const engine = await parts.engine.promise;
  // Pyodide asks `fetch` for its two large files. Nothing in this worker reaches the network.
  self.fetch = async (address) => {
    if (String(address).endsWith(".wasm")) return new Response(engine.get("pyodide.asm.wasm"), { headers: { "Content-Type": "application/wasm" } });
    return new Response((await parts.python.promise).get("python_stdlib.zip"));
  };
  const [{ loadPyodide }, module] = await Promise.all(["pyodide.mjs", "pyodide.asm.mjs"].map((name) => importBytes(engine.get(name))));
  const lockFileContents = new TextDecoder().decode(engine.get("pyodide-lock.json"));
  return loadPyodide({ indexURL: "file:///", createPyodideModule: module.default, lockFileContents, env: { PYTHONPATH: PACKAGES } });
}

async function install({ FS }, name) {
  const folders = new Set();
  for (const [path, data] of await parts[name].promise) {
    const folder = `${PACKAGES}/${path}`.replace(/\/[^/]*$/, "");
    if (!folders.has(folder)) FS.mkdirTree(folder);
    folders.add(folder);
    FS.writeFile(`${PACKAGES}/${path}`, data, { canOwn: true });
  }
}

async function startPython() {
  postMessage({ step: "python" });
  const pyodide = await startEngine();
  postMessage({ step: "numpy" });
  await install(pyodide, "libraries");
  // Garbage is collected by turns.py, which says why.
  pyodide.runPython("import gc, importlib; gc.disable(); importlib.invalidate_caches(); import numpy");
  return pyodide;
}

async function startHost(address) {
  self.pyodide = await startPython();
  postMessage({ step: "design" });
  await install(self.pyodide, "reliabudget");
  self.pyodide.runPython("importlib.invalidate_caches()");
  const module = self.pyodide.pyimport("web.browser.host");
  module.start(address);
  self.shell = new TextDecoder().decode((await parts.shell.promise).get("shell.html"));
  return module;
}

// On a stack of its own, Python can stop part-way and let messages through.
function onOwnStack(python, ...args) {
  return WebAssembly.Suspending ? python.callPromising(...args) : python(...args);
}

const turns = new MessageChannel();
const waitingForTurn = [];
turns.port1.onmessage = () => waitingForTurn.shift()();

// What Python calls.
Object.assign(self, {
  onOwnStack: (python) => queueMicrotask(() => onOwnStack(python).finally(() => python.destroy())),
  afterMessages: () => new Promise((resolve) => turns.port2.postMessage(waitingForTurn.push(resolve))),
  answer: (widget, text, attachments) => postMessage({ widget, text, attachments }, attachments.map((each) => each.buffer)),
  pageCopy(design) {
    const scripts = [...texts].map(([name, text]) => `<script>part("${name}", "${text}");</script>`);
    return new TextEncoder().encode(self.shell.replace("<!--parts-->", () => [`<meta name="design" content="${design}">`, ...scripts].join("\n")));
  },
});

const handlers = {
  start: (address) => (host = startHost(address)),
  async part(name, text) {
    texts.set(name, text);
    parts[name].resolve(await unpack(text));
  },
  make: async (...args) => onOwnStack((await host).make, ...args),
  receive: async (...args) => onOwnStack((await host).receive, ...args),
};

self.onmessage = async ({ data: [name, ...args] }) => handlers[name](...args);
self.onunhandledrejection = ({ reason }) => postMessage({ failure: String(reason.message ?? reason).trim().split("\n").at(-1) });

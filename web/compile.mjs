// node compile.mjs FOLDER LEVEL: turns the Python in FOLDER/files into bytecode, with the Pyodide in FOLDER/pyodide.
import { pathToFileURL } from "node:url";

const [folder, level] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${folder}/pyodide/pyodide.mjs`));
const pyodide = await loadPyodide();
pyodide.mountNodeFS("/files", `${folder}/files`);
pyodide.runPython(`
import py_compile
from pathlib import Path

for source in list(Path("/files").rglob("*.py")):
    name, mode = str(source.relative_to("/files")), py_compile.PycInvalidationMode.UNCHECKED_HASH
    py_compile.compile(source, f"{source}c", name, doraise=True, optimize=${Number(level)}, invalidation_mode=mode)
    source.unlink()
`);

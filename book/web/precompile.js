// node precompile.js IN OUT: load numpy and the library from IN as a page would, and run
// precompile.py, which writes to OUT the archives that a page loads in their place.
import { readFile } from "node:fs/promises";
import { loadPyodide } from "pyodide";

const [from, to] = process.argv.slice(2);
const pyodide = await loadPyodide({ env: { PYTHONHASHSEED: "0" } });
pyodide.mountNodeFS("/in", from);
pyodide.mountNodeFS("/out", to);
for (const name of ["numpy", "omdp_lib"]) {
  pyodide.unpackArchive(pyodide.FS.readFile(`/in/${name}.zip`), "zip");
}
try {
  pyodide.runPython(await readFile(new URL("precompile.py", import.meta.url), "utf8"));
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}

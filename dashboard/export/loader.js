/*
 * Starts the modules of an exported page. In a page that was opened from disk, a browser loads no module and fetches
 * no file, but it does run plain scripts. So the export holds a copy of each as one (see scripts.py).
 */
{
  const { src, dataset } = document.currentScript;

  const contentOf = (address) =>
    new Promise((resolve, reject) => {
      const script = document.createElement("script");
      script.onload = () => resolve(script.content);
      script.onerror = () => reject(new Error(`${address} is missing.`));
      script.src = address;
      document.head.append(script);
    });

  const workFromDisk = async () => {
    const imports = {};
    for (const [path, source] of Object.entries(await contentOf(new URL("modules.js", src)))) {
      const address = new URL(path, src);
      const absolute = source.replace(/(?<=from ")\.[^"]+/g, (relative) => new URL(relative, address));
      imports[address] = `data:text/javascript;charset=utf-8,${encodeURIComponent(absolute)}`;
    }
    const text = JSON.stringify({ imports });
    document.head.append(Object.assign(document.createElement("script"), { type: "importmap", text }));
    const { fetch } = window;
    window.fetch = async (file) => fetch(await contentOf(`${file}.js`));
  };

  (async () => {
    if (location.protocol === "file:") await workFromDisk();
    for (const module of dataset.modules.split(" ")) await import(new URL(module, location));
  })();
}

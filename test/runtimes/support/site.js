// Serves a folder on loopback, and hears what its pages report.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { json } from "node:stream/consumers";

export const ISOLATED = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".css": "text/css",
  ".wasm": "application/wasm",
};

/** `/run/NAME` is a page that runs the module NAME. `reported` resolves to the first JSON posted. */
export async function serve(folder, headers = {}) {
  let onReport;
  const reported = new Promise((resolve) => {
    onReport = resolve;
  });
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const send = (extension, body) =>
      response.writeHead(200, { ...headers, "Content-Type": TYPES[extension] ?? "text/plain" }).end(body);
    if (request.method === "POST") {
      onReport(await json(request));
      response.end();
    } else if (pathname.startsWith("/run/")) {
      send(".html", `<!doctype html><script type="module" src="${pathname.slice("/run".length)}"></script>`);
    } else {
      await readFile(join(folder, pathname)).then(
        (body) => send(extname(pathname), body),
        () => response.writeHead(404).end(),
      );
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    reported,
    close: () => server.close().closeAllConnections(),
  };
}

/** Opens a page, and resolves to what it reports. Rejects at an error that the page does not catch. */
export async function visit(browser, folder, path, headers) {
  const site = await serve(folder, headers);
  const page = await browser.newPage();
  try {
    const failed = new Promise((_, reject) =>
      page.on("pageerror", (error) => {
        // Firefox's driver lists a policy's notices among the errors, though no script sees them.
        if (!error.message.startsWith("Content-Security-Policy:")) reject(error);
      }),
    );
    return await Promise.race([failed, page.goto(site.url + path, { timeout: 0 }).then(() => site.reported)]);
  } finally {
    await page.close();
    site.close();
  }
}

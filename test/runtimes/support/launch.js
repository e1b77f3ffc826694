import { tools } from "./tools.js";

const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];

/** Starts a headless "Chromium" or "Firefox". */
export async function launch(name) {
  const { default: puppeteer } = await import("puppeteer-core");
  const executablePath = tools[name];
  if (name === "Firefox") return puppeteer.launch({ browser: "firefox", executablePath });
  // Chromium's sandbox does not start as root.
  const args = process.getuid?.() === 0 ? [...QUIET, "--no-sandbox"] : QUIET;
  return puppeteer.launch({ executablePath, args });
}

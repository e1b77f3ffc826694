import { tools } from "./tools.js";

const QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update"];

/** Starts a headless "Chromium", with any further flags, or "Firefox". */
export async function launch(name, flags = []) {
  const { default: puppeteer } = await import("puppeteer-core");
  const executablePath = tools[name];
  if (name === "Firefox") return puppeteer.launch({ browser: "firefox", executablePath });
  // Chromium's sandbox does not start as root.
  const args = [...QUIET, ...flags, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  return puppeteer.launch({ executablePath, args });
}

import { afterAll, beforeAll } from "vitest";
import { launch } from "./launch.js";

const START_MILLISECONDS = 90_000;

/** Returns a getter of a browser that lasts for the enclosing suite. */
export function useBrowser(name, flags = []) {
  let browser;
  beforeAll(async () => {
    browser = await launch(name, flags);
  }, START_MILLISECONDS);
  afterAll(() => browser?.close(), START_MILLISECONDS);
  return () => browser;
}

import { defineConfig } from "vitest/config";

export default defineConfig({
  // The plain float64 checks are slow, and slower still on a busy machine.
  test: { include: ["test/**/*.test.ts"], testTimeout: 60_000 },
});

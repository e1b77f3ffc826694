// This process's memory.
import { existsSync, readFileSync } from "node:fs";

export const residentMB = () => process.memoryUsage.rss() / 1e6;

export function peakResidentMB() {
  // On Linux, maxRSS starts at the parent's peak; VmHWM is this process's own.
  const status = "/proc/self/status";
  const own = existsSync(status) && readFileSync(status, "utf8").match(/VmHWM:\s*(\d+)/)?.[1];
  return (Number(own || process.resourceUsage().maxRSS) * 1024) / 1e6;
}

import { readCsv } from "../../../src/csv/index.ts";

/** As records, a larger file could exhaust the tab's memory, which no script can catch. */
const MOST_MEGABYTES = 100;

/** @param {File} file @param {import("../../../src/csv/index.ts").ReadOptions} format */
export async function readFile(file, format) {
  const refuse = (reason) => new Error(`${file.name}: ${reason}`);
  if (file.size > MOST_MEGABYTES * 1e6)
    throw refuse(`this page takes up to ${MOST_MEGABYTES} MB. The logit command takes any size`);
  const text = await file
    .arrayBuffer()
    .then((bytes) => new TextDecoder("utf-8", { fatal: true }).decode(bytes))
    .catch(() => Promise.reject(refuse("it cannot be read as text. Save it as CSV in UTF-8")));
  const csv = readCsv(text, { ...format, source: file.name });
  if (csv.names.length < 2) throw refuse("found one column, and a fit needs two. Check the separator");
  if (csv.records.length === 0) throw refuse("there are no rows below the column names");
  return csv;
}

import { readTable } from "../../src/table/index.ts";

export const readText = (text, options = {}) => readTable(new Blob([text]), options);
export const recordsIn = async (text, options = {}) => (await readText(text, options)).records();

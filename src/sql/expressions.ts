// Long expressions as shallow trees. SQLite and DuckDB stop at a depth of 1,000, SQLite at 127 arguments,
// and every engine tries the branches of a CASE one by one.

const FAN_OUT = 32;

function chunksOf<Item>(items: Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, chunk) =>
    items.slice(chunk * size, (chunk + 1) * size),
  );
}

/** Joins one or more operands by an associative operation. */
export function reduceTree(operands: string[], join: (some: string[]) => string): string {
  if (operands.length === 1) return operands[0];
  const joined = chunksOf(operands, FAN_OUT).map((some) => (some.length === 1 ? some[0] : join(some)));
  return reduceTree(joined, join);
}

export function sumOf(operands: string[], space = " "): string {
  return reduceTree(operands, (some) => `(${some.join(`${space}+ `)})`);
}

/** `values[i]`, where i of the rising `edges` are at most the subject. */
export function byRange(subject: string, edges: string[], values: string[]): string {
  if (values.length === 1) return values[0];
  const size = Math.ceil(values.length / FAN_OUT);
  const branches = chunksOf(values, size).map((some, chunk) => {
    const last = chunk * size + some.length - 1;
    const value = byRange(subject, edges.slice(chunk * size, last), some);
    return last < edges.length ? `WHEN ${subject} < ${edges[last]} THEN ${value}` : `ELSE ${value}`;
  });
  return `CASE ${branches.join(" ")} END`;
}

/** The value of the key that equals the subject, or NULL. The keys rise. */
export function byKey(subject: string, entries: [key: string, value: string][]): string {
  const chunks = chunksOf(entries, FAN_OUT);
  return byRange(
    subject,
    chunks.slice(1).map(([[key]]) => key),
    chunks.map(
      (some) => `CASE ${subject} ${some.map(([key, value]) => `WHEN ${key} THEN ${value}`).join(" ")} END`,
    ),
  );
}

// Notes on data that are read as they stand, but may not be what the user meant.

import { describe } from "../data/checks.ts";
import type { Label } from "../data/labels.ts";
import { canonical } from "../features/cells.ts";
import type { Encoding } from "../features/encoding.ts";
import { levelsOf } from "../features/levels.ts";
import { type Cells, cellAt } from "../table/batch.ts";
import { isGap } from "../table/cells.ts";

type Note = (text: string) => void;

/** A number may be an identifier or a measurement, so it stays; but one that counts the rows is worth a word. */
export function findCounters(columns: Cells[], names: string[]): string[] {
  return names.filter((_, index) => {
    const { numbers } = columns[index];
    return (
      numbers.length >= 20 &&
      numbers.every((number, row) => Number.isInteger(number) && (row === 0 || number > numbers[row - 1]))
    );
  });
}

/** Names the first two values that differ only in case, in a final full stop or in their Unicode form. */
export function noteTwins(values: readonly Label[], kind: string, note: Note): void {
  const seen = new Map<string, Label>();
  for (const value of values) {
    const key = String(value).normalize("NFKC").toLowerCase().replace(/\.$/, "");
    const twin = seen.get(key) ?? value;
    if (twin !== value) {
      note(`${describe(twin)} and ${describe(value)} count as different ${kind}.`);
      return;
    }
    seen.set(key, value);
  }
}

/** The columns whose new levels have had their note. */
const noted = new Set<string>();

export function noteNewLevels(columns: Cells[], encoding: Encoding, note: Note): void {
  const places = new Map(encoding.columnNames.map((name, place) => [name, place]));
  for (const term of encoding.terms) {
    if (term.kind !== "category" || term.hasOther) continue;
    const [name, levels] = [term.column, levelsOf(term)];
    const [cells, codes] = [columns[places.get(name) as number], levels.codes];
    const unseen =
      cells.texts?.words.filter((word) => word && !codes.has(levels.levelOf(canonical(word)))) ?? [];
    if (!codes.has("") && (unseen.some(isGap) || cells.numbers.some((_, row) => cellAt(cells, row) === null)))
      note(`${describe(name)} has gaps, which it never had in training. They add nothing to a score.`);
    if (noted.has(name)) continue;
    const level = unseen.find((word) => !isGap(word));
    if (level === undefined) continue;
    noted.add(name);
    note(
      `${describe(name)} has levels that training never saw, such as ${describe(level)}. They add nothing to a score.`,
    );
  }
}

// For every file that trains, under any flags, predict with no flags gives the library's probabilities.
// The commands run in this process, so that there is time for many files.

import { join } from "node:path";
import { expect, it, vi } from "vitest";
import { withRowsToFit } from "../src/cli/fit.ts";
import { write as print } from "../src/cli/output.ts";
import { predict } from "../src/cli/predict.ts";
import { train } from "../src/cli/train.ts";
import { Random } from "../src/data/random.ts";
import { LogisticRegression } from "../src/index.ts";
import { inScratchFolder } from "./support/command.ts";

vi.mock("../src/cli/output.ts");

const { folder, read, write } = inScratchFolder();
const [dataPath, modelPath] = ["data.txt", "model.json"].map((name) => join(folder, name));

function dice(seed) {
  const random = new Random(seed);
  const below = (limit) => Math.floor(random.uniform() * limit);
  return { below, pick: (list) => list[below(list.length)], chance: (share) => random.uniform() < share };
}

/** The text, the flags that describe it, and the cells that were meant. */
function drawCsv({ below, pick, chance }) {
  const [delimiter, decimal] = [pick([",", ";", "\t", "|", " ", ":", "~~"]), pick([".", ","])];
  const number = (value, text) => ({ value, text });
  const word = (text) => ({ value: text, text });
  const kinds = [
    (n) => number(n % 90, `${n % 90}`),
    (n) => number(n / 4, `${n / 4}`.replace(".", decimal)),
    (n) => number(n / 1000, (n / 1000).toFixed(3).replace(".", decimal)),
    (n) => number(n, (n / 1000).toFixed(3).replace(".", decimal === "." ? "," : ".")),
    (n) => number((n % 40) / 4, `${(n % 40) / 4}`),
    (n) => word(["red", "dark green", "a;b", "1:2"][n % 4]),
    (n) => word(["u", "v"][n % 2]),
  ];
  const columns = Array.from({ length: 1 + below(3) }, () => pick(kinds));
  const gap = chance(0.4) ? pick(["", "NA", ".", "?"].slice(Number(delimiter === " "))) : undefined;
  const cells = Array.from({ length: 10 + below(20) }, (_, row) =>
    columns.map((kind) =>
      gap !== undefined && row > 2 && chance(0.1) ? { value: null, text: gap } : kind(1000 + below(9000)),
    ),
  );
  const header = chance(0.6);
  if (!header && chance(0.3)) {
    for (const cell of cells[0]) if (typeof cell.value === "string") Object.assign(cell, word("rare"));
  }
  const names = pick([
    ["a", "b", "c", "y"],
    ["2020", "2021", "2022", "2023"],
    ["1", "1", "", "y"],
    ["'a'", "'b'", "'c'", "'y'"],
  ]).slice(0, columns.length + 1);
  if (names.at(-1) === "" || delimiter === " ") names[names.indexOf("")] = "z";
  const labels = pick([
    ["0", "1"],
    ["no", "yes"],
    ["u", "v", "w"],
  ]);
  const rows = cells.map((own, row) => [...own.map(({ text }) => text), labels[row % labels.length]]);
  const lines = (header ? [names, ...rows] : rows).map((own) =>
    own.map((text) => (text.includes(delimiter) ? `"${text}"` : text)).join(delimiter),
  );
  if (header && columns.length > 1 && chance(0.2)) lines.unshift(pick(["Report", "a"]));
  return {
    text: `${lines.join(pick(["\n", "\r\n"]))}\n`,
    flags: { format: "csv", delimiter, decimal, header },
    choices: pick([{}, {}, { ignore: ["1"] }, labels.length === 2 ? { threshold: 0.3 } : {}, { C: 0.01 }]),
    meant: (saved) =>
      cells.map((own) =>
        Object.fromEntries(own.map(({ value }, at) => [saved.trainingFile.columns[at], value])),
      ),
  };
}

function drawLibsvm({ below, pick, chance }) {
  const [firstIndex, width, emptyRows] = [below(2), 2 + below(4), pick([0, 0, 60])];
  const density = [pick([0, 0.5]), ...new Array(width - 2).fill(0.5), 1];
  const X = Array.from({ length: emptyRows + 12 }, (_, row) =>
    density.map((share) => (row >= emptyRows && chance(share) ? (1 + below(40)) / 4 : 0)),
  );
  const entries = (row) => row.map((value, at) => (value ? ` ${at + firstIndex}:${value}` : "")).join("");
  return {
    text: X.map((row, at) => `${at % 2}${entries(row)}\n`).join(""),
    flags: { format: "libsvm", firstIndex },
    choices: {},
    meant: () => X,
  };
}

it.each([
  ["CSV", drawCsv, 600],
  ["LIBSVM", drawLibsvm, 60],
])("predicts %s files as they were trained", async (_, draw, fileCount) => {
  let trained = 0;
  for (let seed = 0; seed < fileCount; seed++) {
    const luck = dice(seed);
    const { text, flags: all, choices, meant } = draw(luck);
    const isTold = luck.chance(0.5);
    const told = Object.entries(all).filter(() => isTold || luck.chance(0.4));
    const flags = {
      ...Object.fromEntries(told),
      ...choices,
      out: modelPath,
      holdout: 0,
      memory: 64,
      json: true,
    };
    write("data.txt", text);
    if (await train([dataPath], flags).catch((error) => error)) continue;
    trained++;

    const saved = JSON.parse(read("model.json"));
    const model = LogisticRegression.fromJSON(saved);
    // Without every flag, training may have read the file in another way than was meant.
    let X;
    await withRowsToFit([dataPath], flags, {}, async (data) => {
      [{ X }] = data.chunks();
    });
    const expected = isTold ? model.predictProba(meant(saved)).flat() : [...model.predictProba(X).data];

    const context = `seed ${seed}, ${JSON.stringify(flags)}\n${text}`;
    vi.mocked(print).mockClear();
    await expect(predict(modelPath, [dataPath], {}), context).resolves.toBeUndefined();
    const [, ...lines] = vi.mocked(print).mock.calls.join("").trimEnd().split("\n");
    const got = lines.flatMap((line) => line.split(",").slice(-model.classes.length).map(Number));
    expect(got, context).toEqual(expected.map((probability) => expect.closeTo(probability, 12)));
  }
  expect(trained).toBeGreaterThan(fileCount / 2);
});

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, describe, expect, it } from "vitest";
import { LogisticRegressionClassifier as Ours } from "../../src/natural/index.ts";
import { expectClose, expectRefusal } from "../support/assertions.ts";
import { hasData, isInstalled, original, reactive, readTable, throughJSON, titled } from "./support.ts";

const {
  LogisticRegressionClassifier: Original,
  BayesClassifier,
  PorterStemmer,
  PorterStemmerFr,
} = original("natural");
const DOCS = [
  ["tech", "my unit tests failed"],
  ["tech", "the program crashed on 64 cores"],
  ["food", "baking bread and cakes"],
  ["food", "the soup needs salt"],
  ["sport", "running a marathon"],
];
const QUERIES = ["tests crashed", "bread with salt", "a marathon"];
const folder = mkdtempSync(join(tmpdir(), "logit-natural-"));
afterAll(() => rmSync(folder, { recursive: true }));

function trained(Class, docs, stemmer = undefined) {
  const classifier = new Class(stemmer);
  for (const [label, text] of docs) classifier.addDocument(text, label);
  classifier.train();
  return classifier;
}

const answers = (classifier) => QUERIES.map((query) => classifier.classify(query));
const values = (classifier) =>
  QUERIES.map((query) => classifier.getClassifications(query).map(({ value }) => value));

describe("logit-wasm/natural", () => {
  it("gives every label a probability, likeliest first", () => {
    const classifier = trained(Ours, DOCS);
    expect(answers(classifier)).toEqual(["tech", "food", "sport"]);
    for (const row of values(classifier)) {
      expect(row).toEqual(row.toSorted((left, right) => right - left));
      expect(row[0] + row[1] + row[2]).toBeCloseTo(1, 12);
    }
  });

  it("answers an unknown text with the commonest label", () => {
    expect(trained(Ours, DOCS.slice(1)).classify("zebra")).toBe("food");
  });

  it("takes a lone label, and labels and tokens that objects inherit", () => {
    const lone = Ours.restore(JSON.stringify(trained(Ours, [["only", "word"]])));
    expect(lone.getClassifications("other")).toEqual([{ label: "only", value: 1 }]);
    const odd = Ours.restore(
      JSON.stringify(
        trained(Ours, [
          ["constructor", ["__proto__"]],
          [7, ["toString"]],
        ]),
      ),
    );
    expect([odd.classify(["__proto__"]), odd.classify(["toString"])]).toEqual(["constructor", 7]);
  });

  it("forgets a removed document, but not the words that others share with it", () => {
    const classifier = trained(Ours, [...DOCS, ["sport", "salt bread tests"]]);
    classifier.removeDocument("salt bread tests", "food");
    expect(classifier.docs).toHaveLength(6);
    classifier.removeDocument("salt bread tests", "sport");
    classifier.retrain();
    expect(values(classifier)).toEqual(values(trained(Ours, DOCS)));
  });

  it("keeps its model until it is trained again", () => {
    const classifier = trained(Ours, DOCS);
    classifier.addDocument("new words", "news");
    expect(values(classifier)).toEqual(values(trained(Ours, DOCS)));
  });

  it("counts features once for each change of the documents", () => {
    const classifier = trained(Ours, [["a", "one two"]]);
    expect(classifier.features).toBe(classifier.features);
    classifier.addDocument("two", "b");
    expect(classifier.features).toEqual({ one: 1, two: 2 });
    classifier.removeDocument("one two", "a");
    expect(classifier.features).toEqual({ two: 1 });
  });

  it("works as reactive state, and restores a live classifier", () => {
    const classifier = reactive(new Ours());
    for (const [label, text] of DOCS) classifier.addDocument(text, label);
    classifier.train();
    for (const own of [classifier, Ours.restore(classifier)])
      expect(values(own)).toEqual(values(trained(Ours, DOCS)));
  });

  it("tells listeners of training", () => {
    const classifier = trained(Ours, DOCS.slice(1, 3));
    const heard = [];
    const listener = ({ index, total, doc }) => heard.push([index, total, doc.label]);
    classifier.on("trainedWithDocument", listener).once("doneTraining", (done) => heard.push(done));
    classifier.train();
    expect(["trainedWithDocument", "doneTraining"].map((event) => classifier.listenerCount(event))).toEqual([
      1, 0,
    ]);
    classifier.off("trainedWithDocument", listener).train();
    expect(heard).toEqual([[0, 2, "tech"], [1, 2, "food"], true]);
  });

  it("saves to a file and to a storage backend", async () => {
    const classifier = trained(Ours, DOCS);
    const file = join(folder, "ours.json");
    await promisify(classifier.save.bind(classifier))(file);
    expect(values(await promisify(Ours.load)(file, null))).toEqual(values(classifier));
    const storage = {
      store: async (value) => JSON.stringify(value),
      retrieve: async (key) => JSON.parse(key),
    };
    expect(values(await Ours.loadFrom(await classifier.saveTo(storage), null, storage))).toEqual(
      values(classifier),
    );
  });

  it("hands a missing or damaged file's error to the callback", async () => {
    writeFileSync(join(folder, "cut.json"), "{");
    await expect(promisify(Ours.load)(join(folder, "cut.json"), null)).rejects.toThrow(SyntaxError);
    await expect(promisify(Ours.load)(join(folder, "absent.json"), null)).rejects.toThrow(/ENOENT/);
  });

  it.each([
    [() => new Ours().classify("word"), TypeError, /not trained/],
    [() => new Ours().train(), RangeError, /at least one document/],
    [() => new Ours({}), TypeError, /^stemmer: expected/],
    [() => new Ours().addDocument(null, "a"), TypeError, /^text: expected a string or an array/],
    [() => Ours.restore({ ...new Ours().toJSON(), version: 2 }), RangeError, /^classifier.version/],
  ])("refuses misuse %#", expectRefusal);
});

describe.skipIf(!isInstalled)(titled("against natural"), () => {
  it.each([false, true])("keeps the same documents and features, with keepStops %s", (keepStops) => {
    const [ours, theirs] = [Ours, Original].map((Class) => {
      const classifier = new Class(PorterStemmer);
      classifier.setOptions({ keepStops });
      for (const [label, text] of [...DOCS, [" food ", ["Raw"]], [undefined, "x"], ["tech", "the"]])
        classifier.addDocument(text, label);
      return [classifier.docs, classifier.features, classifier.textToFeatures("the 64 breads")];
    });
    expect(ours).toEqual(theirs);
  });

  it("stems in the stemmer's language", () => {
    const classifier = trained(
      Ours,
      [
        ["music", "nous chantons chanter"],
        ["food", "manger"],
        ["food", "pain"],
      ],
      PorterStemmerFr,
    );
    expect(classifier.classify("chantez")).toBe("music");
  });

  it.each([[DOCS], [DOCS.slice(0, 4)]])(
    "restores natural's classifier with its values, and saves it again",
    async (docs) => {
      const theirs = trained(Original, docs);
      const file = join(folder, "theirs.json");
      await promisify(theirs.save.bind(theirs))(file);
      const ours = await promisify(Ours.load)(file, PorterStemmer);
      for (const classifier of [ours, Ours.restore(throughJSON(ours), PorterStemmer)]) {
        expect(answers(classifier).slice(0, 2)).toEqual(answers(theirs).slice(0, 2));
        expectClose(values(classifier), values(theirs), 1e-12);
      }
      ours.addDocument("stocks and bonds", "money");
      ours.train();
      expect(ours.classify("stock")).toBe("money");
    },
  );

  it("restores whole-number labels to their own weights, which natural mixes up", () => {
    const codes = { tech: 2, food: 0, sport: 1 };
    const theirs = trained(
      Original,
      DOCS.map(([label, text]) => [codes[label], text]),
    );
    expect(answers(theirs)).not.toEqual([2, 0, 1]);
    expect(answers(Ours.restore(throughJSON(theirs), PorterStemmer))).toEqual([2, 0, 1]);
  });

  it("wants training where natural's vocabulary outgrew its weights", () => {
    const theirs = trained(Original, DOCS);
    theirs.addDocument("stocks and bonds", "money");
    expect(() => Ours.restore(throughJSON(theirs), PorterStemmer).classify("stock")).toThrow(/not trained/);
  });

  it("wants training where natural's vocabulary changed but kept its size", () => {
    const theirs = trained(Original, DOCS);
    const size = Object.keys(theirs.features).length;
    theirs.removeDocument("baking bread and cakes", "food");
    theirs.addDocument("stocks bonds shares", "money");
    expect(Object.keys(theirs.features)).toHaveLength(size);
    expect(() => Ours.restore(throughJSON(theirs), PorterStemmer).classify("soup")).toThrow(/not trained/);
  });

  it("keeps natural's weights where the vocabulary is unchanged", () => {
    const theirs = trained(Original, DOCS);
    theirs.addDocument("salt bread", "food");
    for (const saved of [throughJSON(theirs), { ...throughJSON(theirs), docs: [] }])
      expectClose(values(Ours.restore(saved, PorterStemmer)), values(theirs), 1e-12);
  });

  it("refuses text without the saved stemmer, and a Bayes classifier", () => {
    const restored = Ours.restore(throughJSON(trained(Original, DOCS)));
    expect(restored.classify(["bread"])).toBe("food");
    expect(() => restored.classify("bread")).toThrow(/PorterStemmer/);
    expect(() => Ours.restore(throughJSON(trained(BayesClassifier, DOCS)))).toThrow(/examples/);
  });

  it.skipIf(!hasData)("is at least as accurate on SMSSpamCollection", () => {
    const messages = readTable("SMSSpamCollection", "\t");
    const accuracy = (Class, count) => {
      const classifier = trained(Class, messages.slice(0, count), PorterStemmer);
      return (
        messages.slice(-1000).filter(([label, text]) => classifier.classify(text) === label).length / 1000
      );
    };
    expect(accuracy(Ours, 150)).toBeGreaterThanOrEqual(accuracy(Original, 150));
    expect(accuracy(Ours, 4500)).toBeGreaterThan(0.975);
  });
});

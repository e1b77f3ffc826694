import { expect, it } from "vitest";
import { inScratchFolder } from "./support/command.ts";
import { answerTo, expectRatiosNear, pluck, studyRows } from "./support/statistics.ts";

const { succeed, json, fail } = inScratchFolder();
const csv = (...names) => [names, ...studyRows(...names)].map((row) => `${row.join(",")}\n`).join("");

it("gives R's clustered errors beside weights, and takes the clusters for neither a feature nor the target", () => {
  const input = csv("age", "dose", "smoker", "y", "clinic", "survey");
  const summary = json(["summary", "--cluster", "clinic", "--weight", "survey"], { input });
  expect(summary.clusters).toBe(14);
  expectRatiosNear(summary.covariance.flat(), answerTo("clustered survey").flat(), 1e-6);
});

it("gives logistf's intervals, and points to them under separation", () => {
  const input = csv("age", "dose", "rare", "y");
  expect(json(["summary"], { input }).notes[0]).toMatch(/fit with --firth/);
  const summary = json(["summary", "--firth"], { input });
  expectRatiosNear(pluck(summary, "ciHigh"), answerTo("firth, a separating indicator").ciHigh, 1e-6);
});

it("gives R's marginal effects, as JSON and as a table", () => {
  const input = csv("clinic", "age", "dose", "smoker", "arm", "y");
  const flags = ["summary", "--margins", "--cluster", "clinic"];
  const effects = json(flags, { input }).marginalEffects;
  expectRatiosNear(
    effects.flatMap(({ effect, stdError }) => [effect, stdError]),
    answerTo("margins, clustered").flat(),
    1e-6,
  );
  const [effect, error] = answerTo("margins, clustered")[4].map((value) => value.toPrecision(5));
  expect(succeed(flags, { input }).stdout).toMatch(
    new RegExp(`probability of 1\n.*\narm=c +${effect} +${error} .* change\n$`, "s"),
  );
});

it.each([
  [["--cluster", "site"], "x,g,y\n1,a,0\n2,b,1\n", /--cluster: there is no column "site"/],
  [["--cluster", "y", "-t", "y"], "x,g,y\n1,a,0\n2,b,1\n", /--cluster: "y" has another use/],
  [["--cluster", "g"], "x,g,y\n1,a,0\n2,,1\n3,b,0\n", /line 3.*expected the row's cluster/],
  [["--cluster", "g"], "0 1:1\n1 1:2\n", /--cluster: LIBSVM/],
  [["--cluster", "g", "--firth"], "x,g,y\n1,a,0\n2,b,1\n3,b,0\n", /--cluster: has no meaning with Firth's/],
  [["--firth", "-C", "1"], "x,y\n1,0\n2,1\n", /-C: cannot be used with Firth's/],
])("refuses %j", (flags, input, message) => {
  expect(fail(["summary", ...flags], { input })).toMatch(message);
});

/** What a model makes of some records, by either entry. */
export const score = (model, X, explain) => ({
  labels: model.predict(X),
  probabilities: model.predictProba(X),
  reasons: X.slice(0, 20).map((row) => explain(model, row).contributions.map(({ value }) => value)),
});

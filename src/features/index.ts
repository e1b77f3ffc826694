// logit-wasm/features: the terms that a model's `features` option takes.

export type { Feature, LearnedFeatures } from "./spec.ts";
export { type CategoryOptions, category } from "./specs/category.ts";
export { type HashedOptions, hashed } from "./specs/hashed.ts";
export { interaction, rest } from "./specs/interaction.ts";
export { type BinsOptions, bins, type SplineOptions, spline } from "./specs/quantiles.ts";
export { type TextOptions, text } from "./specs/text.ts";

export { type Moons, type MoonsOptions, makeMoons } from "./moons.ts";
export { type Split, type SplitOptions, type SplitWeights, type Subset, trainTestSplit } from "./split.ts";

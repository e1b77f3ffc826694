// Bundles as tsdown.config.ts says. Unlike tsdown's command, its API does not warn every user of Node 20.
import { build } from "tsdown";

await build({ logLevel: "warn" });

#!/usr/bin/env node
import { Command } from "commander";

await new Command("logit").description("Logistic regression on CSV and LIBSVM files").parseAsync();

#!/usr/bin/env node
import { runWords } from "../run-words";

runWords(["migrate-seal", ...process.argv.slice(2)]);

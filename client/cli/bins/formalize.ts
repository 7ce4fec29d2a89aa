#!/usr/bin/env node
import { runWords } from "../run-words";

runWords(["formalize", ...process.argv.slice(2)]);

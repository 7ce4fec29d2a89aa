#!/usr/bin/env node
import { runWords } from "../run-words";

runWords(["formal", ...process.argv.slice(2)]);

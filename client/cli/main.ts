#!/usr/bin/env node
import { runWords } from "./run-words";

runWords(process.argv.slice(2));

import type { ChangedFile, DiffFinding } from "../../../../shared/protocol/runs";

/** What a finding is about. */
export type Place = Pick<DiffFinding, "project" | "file_path" | "line_start" | "line_end">;

export const GENERAL: Place = { project: null, file_path: null, line_start: null, line_end: null };

export function placeIn(
  { project, path }: ChangedFile,
  start: number | null = null,
  end: number | null = start,
): Place {
  return { project, file_path: path, line_start: start, line_end: end };
}

export function isIn(place: Place | undefined, { project, path }: ChangedFile): boolean {
  return place?.file_path === path && place.project === project;
}

export function describePlace({ file_path, line_start, line_end }: Place): string {
  if (file_path === null) return "general";
  if (line_start === null) return file_path;
  return `${file_path}:${line_start}${line_end === line_start ? "" : `-${line_end}`}`;
}

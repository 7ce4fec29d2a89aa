import { type ReactNode, useState } from "react";
import type { DiffFinding, RunDiff } from "../../../../shared/protocol/runs";
import { plural } from "../../../../shared/text";
import { useResource } from "../../api/resource";
import { Tally } from "../../ui/diff";
import { Failure, Pending } from "../../ui/parts";
import { ChangedFile } from "./file";
import { PART_ROWS } from "./lines";
import type { Marking } from "./marking";
import { GENERAL, isIn } from "./place";

/** The daemon scans the sandboxes for each answer. */
const DIFF_REST_MS = 2000;
/** Files start folded once about this many rows are open. */
const OPEN_ROWS = 2000;
const ROWS_AROUND_A_CHANGE = 20;
const FILES_AT_A_TIME = 200;
const FILTER_FROM_FILES = 8;

interface Props {
  route: string;
  namesProjects: boolean;
  findings?: DiffFinding[];
  /** Without it, the diff can only be read. */
  marking?: Marking;
}

export function ChangedFiles({ route, namesProjects, findings = [], marking }: Props): ReactNode {
  const { data, error } = useResource<RunDiff>(route, DIFF_REST_MS);
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(FILES_AT_A_TIME);
  if (!data) return <Pending error={error} />;
  const matching = data.files
    .map((file) => ({ file, name: namesProjects ? `${file.project}/${file.path}` : file.path }))
    .filter(({ name }) => name.toLowerCase().includes(filter.trim().toLowerCase()));
  const places = [...findings, marking?.place];
  const shown = matching.filter(({ file }, index) => index < limit || places.some((place) => isIn(place, file)));
  let rows = 0;
  return (
    <>
      <Failure error={error} />
      <div className="line wraps">
        <span className="faint">{plural(data.files.length, "file")} changed</span>
        <Tally of={data.diff_summary} />
        <span className="grow" />
        {(data.files.length >= FILTER_FROM_FILES || filter) && (
          <input
            type="search"
            aria-label="Filter files"
            placeholder="Filter files"
            value={filter}
            onChange={({ target }) => setFilter(target.value)}
          />
        )}
        {marking && (
          <button type="button" onClick={() => marking.begin(GENERAL)}>
            General finding
          </button>
        )}
      </div>
      {!shown.some(({ file }) => isIn(marking?.place, file)) && marking?.composer}
      {shown.length === 0 && (
        <div className="card">
          <p className="item faint">
            {data.files.length > 0 ? "No file has that in its name." : "Nothing has changed."}
          </p>
        </div>
      )}
      {shown.map(({ file, name }) => {
        rows += Math.min(PART_ROWS, file.insertions + file.deletions + ROWS_AROUND_A_CHANGE);
        const own = findings.filter((finding) => isIn(finding, file));
        return (
          <ChangedFile
            key={name}
            file={file}
            name={name}
            startsOpen={rows <= OPEN_ROWS}
            findings={own}
            marking={marking}
          />
        );
      })}
      {matching.length > shown.length && (
        <button type="button" onClick={() => setLimit(limit + FILES_AT_A_TIME)}>
          Show more files ({matching.length - shown.length} left)
        </button>
      )}
    </>
  );
}

// Finds the fewest members of a merge that make one failure show. Nothing here touches the disk.

export interface Experiments<Member> {
  /** Whether it fails in the merge of these. They come in the members' order. */
  failsIn(members: Member[]): Promise<boolean>;
  /** Returns the newest commit that these share, if it fails there already. */
  findFailingBase(members: Member[]): Promise<string | undefined>;
}

export interface Cause<Member> {
  members: Member[];
  /** Set if the members only inherited the failure from this commit. */
  commit?: string;
}

/** It fails in the merge of all the members. Returns each one that fails alone, or else a set that has none to spare. */
export async function findCauses<Member>(
  members: Member[],
  experiments: Experiments<Member>,
): Promise<Cause<Member>[]> {
  const failsIn = (some: Member[]): Promise<boolean> =>
    experiments.failsIn(members.filter((each) => some.includes(each)));
  const shrink = async (kept: Member[]): Promise<Member[]> => {
    const needed = [...kept, ...(await findNeeded(kept, omit(members, kept), failsIn))];
    // One member may mend what another breaks, and then the search can end at a set that passes.
    return (await failsIn(needed)) ? members.filter((each) => needed.includes(each)) : members;
  };
  const listAlone = async (some: Member[]): Promise<Member[]> => {
    const alone: Member[] = [];
    for (const member of some) if (await failsIn([member])) alone.push(member);
    return alone;
  };
  const found = await shrink([]);
  const rest = omit(members, found);
  // If the rest pass together, none of them need be tried alone.
  const alone = await listAlone(rest.length > 0 && (await failsIn(rest)) ? members : found);
  const [first] = alone;
  if (first === undefined) return [{ members: found }];
  const commit = alone.length > 1 ? await experiments.findFailingBase(alone) : undefined;
  if (commit === undefined) return alone.map((member) => ({ members: [member] }));
  // If one of them has mended an old failure, what matters is who breaks it again.
  for (const member of members)
    if (!alone.includes(member) && !(await failsIn([first, member]))) return [{ members: await shrink([member]) }];
  return [{ members: alone, commit }];
}

/** Returns those of `others` that `kept`, which passes, needs in order to fail. It halves them, as QuickXplain does. */
async function findNeeded<Member>(
  kept: Member[],
  others: Member[],
  failsIn: (members: Member[]) => Promise<boolean>,
): Promise<Member[]> {
  if (others.length <= 1) return others;
  const [left, right] = [others.slice(0, others.length >> 1), others.slice(others.length >> 1)];
  const search = async (added: Member[], among: Member[]): Promise<Member[]> =>
    added.length > 0 && (await failsIn([...kept, ...added])) ? [] : findNeeded([...kept, ...added], among, failsIn);
  const fromRight = await search(left, right);
  return [...(await search(fromRight, left)), ...fromRight];
}

function omit<Member>(members: Member[], unwanted: Member[]): Member[] {
  return members.filter((each) => !unwanted.includes(each));
}

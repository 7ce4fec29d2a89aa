import { breakLines, lineHeight, textWidth } from "./lettering";
import type { Size } from "./model";
import { inset, type Rect } from "./shapes";
import type { View } from "./view";

export interface Box extends Rect {
  view: View;
  children: Box[];
  naturalWidth: number;
  /** What its content needs at its final width. */
  contentHeight: number;
}

/** The width that a flexible box keeps while its neighbours' text can still give way. */
const FLEXIBLE_WIDTH = 120;

/** Widths go down the tree and heights come back up, so each box is visited once by each pass. */
export function measure(view: View, width: number): Box {
  const box = toBox(view);
  setWidth(box, width);
  return box;
}

export function place(box: Box, x: number, y: number, height: number): void {
  Object.assign(box, { x, y, h: height });
  const { view, children } = box;
  const inner = inset(box, ...(view.pad ?? [0, 0]));
  const gap = gapOf(box);
  const gaps = gap * (children.length - 1);
  const lengths = view.row ? children.map(({ w }) => w) : shareHeight(children, inner.h - gaps);
  let offset = Math.max(0, (view.row ? inner.w : inner.h) - gaps - sum(lengths)) * (view.justify ?? 0);
  // In a row that fills the screen, small things line up at the top and not halfway down.
  const line = isFlexible(view.height)
    ? Math.max(0, ...children.filter((child) => !child.view.stretch).map(naturalHeight))
    : inner.h;

  children.forEach((child, index) => {
    const length = lengths[index] ?? 0;
    if (view.row) {
      const h = across(child.view.height, inner.h) ?? (child.view.stretch ? inner.h : child.contentHeight);
      place(child, inner.x + offset, inner.y + (child.view.stretch ? 0 : Math.max(0, line - h) / 2), h);
    } else {
      place(child, inner.x + (inner.w - child.w) * (child.view.hug ?? 0), inner.y + offset, length);
    }
    offset += length + gap;
  });
}

export function isFlexible(size: Size | undefined): boolean {
  return size !== undefined && size.unit !== "px";
}

function toBox(view: View): Box {
  const children = (view.children ?? []).map(toBox);
  const widths = children.map(({ naturalWidth }) => naturalWidth);
  const content = view.lettering ? textWidth(view.lettering) : extent(widths, view.row === true, view.gap ?? 0);
  const naturalWidth =
    view.width?.unit === "px" ? view.width.amount : Math.max(view.minWidth ?? 0, content + 2 * (view.pad?.[0] ?? 0));
  return { view, children, naturalWidth, contentHeight: 0, x: 0, y: 0, w: 0, h: 0 };
}

function setWidth(box: Box, width: number): void {
  const { view, children } = box;
  const [padX, padY] = view.pad ?? [0, 0];
  const inner = Math.max(0, width - 2 * padX);
  box.w = width;
  const widths = view.row
    ? shareWidth(children, Math.max(0, inner - gapOf(box) * (children.length - 1)))
    : children.map(
        (child) => across(child.view.width, inner) ?? (child.view.hug === undefined ? inner : child.naturalWidth),
      );
  for (const [index, child] of children.entries()) setWidth(child, Math.min(inner, widths[index] ?? 0));

  const content = view.lettering
    ? Math.max(1, breakLines(view.lettering, inner).length) * lineHeight(view.lettering.size)
    : extent(children.map(naturalHeight), !view.row, gapOf(box));
  const least = view.height?.unit === "px" ? 0 : view.ratio ? width / view.ratio : (view.minHeight ?? 0);
  box.contentHeight = Math.max(least, content + 2 * padY);
}

function shareWidth(children: Box[], room: number): number[] {
  const wanted = children.map(({ view, naturalWidth }) =>
    view.width?.unit === "weight" ? Math.min(naturalWidth, FLEXIBLE_WIDTH) : (across(view.width, room) ?? naturalWidth),
  );
  const unsized = wanted.filter((_, index) => !children[index]?.view.width);
  const cap = widestAllowed(unsized, room - sum(wanted) + sum(unsized));
  const widths = children.map(({ view }, index) => Math.min(wanted[index] ?? 0, view.width ? room : cap));
  const scale = Math.min(1, room / (sum(widths) || 1));
  const weights = children.map(({ view }) => weightOf(view.width));
  const rigid = widths.map((width, index) => (weights[index] ? 0 : width * scale));
  return distribute(rigid, weights, room);
}

/** When a row is too full, its widest members give way first. */
function widestAllowed(widths: number[], room: number): number {
  let left = room;
  for (const [index, width] of widths.toSorted((a, b) => a - b).entries()) {
    const share = left / (widths.length - index);
    if (width > share) return Math.max(share, 40);
    left -= width;
  }
  return Number.POSITIVE_INFINITY;
}

function shareHeight(children: Box[], room: number): number[] {
  const least = children.map(naturalHeight);
  const extra = children.map(({ view, contentHeight }) =>
    view.height?.unit === "percent" ? Math.max(0, (across(view.height, room) ?? 0) - contentHeight) : 0,
  );
  const granted = Math.min(1, Math.max(0, room - sum(least)) / (sum(extra) || 1));
  const heights = least.map((height, index) => height + (extra[index] ?? 0) * granted);
  return distribute(
    heights,
    children.map(({ view }) => weightOf(view.height)),
    room,
  );
}

/** Shares the room by weight. A member whose share would be under its least length keeps that length. */
function distribute(least: number[], weights: number[], room: number): number[] {
  const members = least.map((length, index) => ({ length, weight: weights[index] ?? 0 }));
  const flexible = members.filter(({ weight }) => weight > 0).sort((a, b) => b.length / b.weight - a.length / a.weight);
  let left = room - sum(least) + sum(flexible.map(({ length }) => length));
  let weightLeft = sum(weights);
  for (const member of flexible) {
    member.length = Math.max(member.length, (left * member.weight) / Math.max(weightLeft, member.weight));
    left -= member.length;
    weightLeft -= member.weight;
  }
  return members.map(({ length }) => length);
}

/** A size on the axis where a box has the room to itself. */
function across(size: Size | undefined, room: number): number | undefined {
  if (size?.unit === "percent") return (room * Math.min(size.amount, 100)) / 100;
  return size?.unit === "weight" ? room : size?.amount;
}

/** Gaps take at most half of a row, so that they cannot push its members out. */
function gapOf({ view, children, w }: Box): number {
  const gap = view.gap ?? 0;
  return view.row
    ? Math.min(gap, Math.max(0, w - 2 * (view.pad?.[0] ?? 0)) / 2 / Math.max(1, children.length - 1))
    : gap;
}

function naturalHeight({ view, contentHeight }: Box): number {
  return view.height?.unit === "px" ? view.height.amount : contentHeight;
}

function weightOf(size: Size | undefined): number {
  return size?.unit === "weight" ? Math.max(size.amount, 0.001) : 0;
}

function extent(lengths: number[], inLine: boolean, gap: number): number {
  return inLine ? sum(lengths) + gap * Math.max(0, lengths.length - 1) : Math.max(0, ...lengths);
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

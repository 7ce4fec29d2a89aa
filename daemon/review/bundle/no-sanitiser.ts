// Stands in for DOMPurify, which needs a DOM, in the bundle that only parses Mermaid. Its labels are never shown.
export default {
  sanitize: (text: string): string => text,
  addHook: (): void => {},
};

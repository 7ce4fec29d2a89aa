import { Component, type ReactNode } from "react";
import { Notice } from "./parts";

/** Keeps a part that cannot be rendered from blanking the rest. */
export class Boundary extends Component<{ fallback?: ReactNode; children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    const { error } = this.state;
    if (!error) return this.props.children;
    return (
      this.props.fallback ?? (
        <main className="page">
          <Notice tone="bad" role="alert" title="This page could not be shown">
            {error.message}. Reload it; what you have typed is kept.
          </Notice>
        </main>
      )
    );
  }
}
